"""From LLVM's text to code that runs, by way of the cache."""

import threading
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any, Literal

from statesearch.compiler.llvm.text import CALLS_ITSELF
from statesearch.compiler.machine import Routine
from statesearch.core import cache as disk
from statesearch.core.errors import NoCompiler

try:
    import llvmlite
    import llvmlite.binding as llvm
except (ImportError, OSError) as error:
    _is_absent = isinstance(error, ModuleNotFoundError)
    raise NoCompiler("is not installed" if _is_absent else "cannot be loaded") from error
if llvm.llvm_version_info < (20,):
    raise NoCompiler(f"{llvmlite.__version__} is too old")

Pipeline = Literal["quick", "kernel", "rules"]
_lock = threading.Lock()
_loaded: dict[str, Any] = {}  # the engines own the code, and so are kept for good


@cache
def _host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # Branch targets on 32-byte boundaries refill the pipeline sooner, which gains idastar about a tenth.
    llvm.set_option("statesearch", "-align-all-nofallthru-blocks=5")
    # LLVM narrows any wide division that it can to 128 bits, and would then call a library that is not there.
    llvm.set_option("statesearch", "-expand-div-rem-bits=64")
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def gathers_bits_quickly() -> bool:
    """Has this processor PEXT and PDEP? Before Zen 3, AMD's take hundreds of cycles."""
    triple, cpu, features = _host()
    return triple.startswith("x86_64") and "+bmi2" in features and cpu not in ("bdver4", "znver1", "znver2")


def is_busy() -> bool:
    return _lock.locked()


def _machine(level: int = 3) -> Any:
    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu, features, opt=level, reloc=relocation, codemodel="jitdefault", jit=True
    )


def object_code(text: str, pipeline: Pipeline) -> bytes:
    # Without a real register allocator, the frames of a deep recursion would overflow the stack.
    machine = _machine(3 if pipeline != "quick" else int(CALLS_ITSELF in text))
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = _host()[0], str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_unrolling = pipeline == "rules"
    tuning.slp_vectorization = tuning.loop_interleaving = False
    builder = llvm.create_pass_builder(machine, tuning)
    if pipeline == "quick":
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
    else:
        passes = builder.getModulePassManager()
    passes.run(module, builder)
    return bytes(machine.emit_object(module))


@cache
def _setting() -> str:
    return disk.key_of(
        Path(__file__).read_bytes(),
        llvmlite.__version__,
        *_host(),
    )


def _file_name(kind: str, identity: str) -> str:
    return f"{kind}-{disk.key_of(identity, _setting())}.o"


def is_cached(kind: str, identity: str) -> bool:
    return (name := _file_name(kind, identity)) in _loaded or disk.read(name) is not None


class Module:
    """Machine code, known by an `identity` that must cover all that its code depends on."""

    def __init__(self, kind: str, identity: str, write: Callable[[], str], pipeline: Pipeline) -> None:
        self.name, self.pipeline = _file_name(kind, identity), pipeline
        self._code = None if self.name in _loaded else disk.read(self.name)
        self._text = None if self.name in _loaded or self._code else write()

    @property
    def needs_llvm(self) -> bool:
        return self._text is not None

    def load(self, names: Collection[str]) -> dict[str, Routine]:
        """Compile the text, unless the cache had its code. LLVM does that without the GIL."""
        if self.name not in _loaded:
            with _lock:
                self._link()
        return {name: Routine(_loaded[self.name].get_function_address(name)) for name in names}

    def _link(self) -> None:
        if self.name in _loaded:  # another thread came first
            return
        if self._code is None:
            self._code = object_code(self._text or "", self.pipeline)
            disk.write(self.name, self._code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(self._code))
        engine.finalize_object()
        _loaded[self.name] = engine
