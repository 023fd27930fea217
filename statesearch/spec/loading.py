"""From a target and the command line's overrides to problems, one for each instance."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from yaml import ScalarNode

from statesearch.core.errors import InputError, RuleError, StateSearchError, brief, suggest
from statesearch.core.files import tidy
from statesearch.core.places import as_rule_error, place_of
from statesearch.core.problem import Origin, Problem, overrides, set_origin
from statesearch.core.source import MAX_INSTANCES, Instance, Source, TooManyInstances, asking
from statesearch.spec.params import REQUIRED, signature_of
from statesearch.spec.plugins import defaults_file
from statesearch.spec.problem_file import INPUT, Given, Input, Spec, default_spec, resolve
from statesearch.spec.typed_values import bare_list, typed_value
from statesearch.spec.yaml_file import YamlFile

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """A problem as the user names it. It pickles, so a worker can load the same instances."""

    target: str | Path
    input: Input | Path | tuple[Input | Path, ...] | None = None
    settings: Sequence[str] = ()
    """Each is `NAME=VALUE`, the value in YAML."""
    pick: int | None = None
    encoding: str | None = None
    """The encoding of the files, if they are not UTF-8."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """Python values, which override all others."""
    without: Sequence[str] = ()
    """Moves to leave out of YAML rules."""
    asks: bool = False
    """As `Input.asks`, for the files in `input`."""


@dataclass(frozen=True)
class Entry:
    """One instance of a request. Its problem is built only when asked for."""

    name: str
    number: int
    """Its place among the instances of all the inputs, from 1."""
    loader: "Loader"
    instance: Instance | InputError | None
    input: Input | None = None

    def build(self) -> Problem[Any]:
        if isinstance(self.instance, InputError):
            raise self.instance
        return self.loader.build(self.name, self.instance, self.input)


class Loader:
    def __init__(self, request: Request) -> None:
        self.spec = spec = resolve(request.target, request.encoding)
        if request.without:
            if spec.without is None:
                raise InputError(f"--without is for YAML rules, and {spec.name} is written in Python")
            spec.cls = spec.without(request.without)
        self.signature = signature_of(spec.cls)
        given = request.input or spec.input or self._sample(spec) or ()
        settings = dict(map(_setting, request.settings))
        is_given = request.input or not {*spec.own, *settings}.isdisjoint(
            [INPUT, self.signature.instance_param]
        )
        self.takes_sample = overrides(spec.cls, "read") and not is_given
        """There is a file format, and the user has named no instance."""
        self.given = (self._beside_input(settings) if given else spec.params) | settings
        for name in request.params:
            self.given.pop(name, None)
            if unknown := self._why_unknown(name):
                raise InputError(unknown)
        self.params = {name: self._param(name, *given) for name, given in self.given.items()}
        self.params.update(request.params)
        asks = request.asks and bool(request.input)
        self.inputs = tuple(
            Input(Source.from_file(item, request.encoding), item, asks=asks)
            if isinstance(item, Path)
            else item
            for item in (given if isinstance(given, tuple) else [given])
        )
        # Other processes get the text as it was read, since a pipe cannot be read again.
        self.request = replace(request, input=self.inputs)

    def _sample(self, spec: Spec) -> Input | Path | None:
        """The instance from the class's own YAML, for a file that gives none."""
        defaults = default_spec(spec.cls) if self.signature.needs_instance else None
        return defaults.input if defaults else None

    def _why_unknown(self, name: str) -> str:
        known = self.signature.params
        if name in known or self.signature.takes_any:
            return ""
        return f"unknown param {brief(name)}{suggest(name, known) or '; there are none'}"

    def _beside_input(self, settings: dict[str, Given]) -> dict[str, Given]:
        """The file's params, when an input takes the place of the first."""
        spec, first = self.spec, self.signature.instance_param
        if first is None or not overrides(spec.cls, "read"):
            return spec.params
        if first in settings:
            file, key, _ = settings[first]
            raise file.error(key, f"give either {first} or an input, not both")
        if first in spec.params and spec.file and spec.file.name == defaults_file(spec.cls):
            return {}  # they describe the sample
        return {name: given for name, given in spec.params.items() if name != first}

    def _param(self, name: str, file: YamlFile, key: Any, value: Any) -> Any:
        known = self.signature.params
        if unknown := self._why_unknown(name):
            raise file.error(key, unknown)
        hint = known[name].hint if name in known else Any
        if hint is Any and name in known and isinstance(known[name].default, list | tuple):
            value = (not getattr(value, "style", None) and bare_list(value)) or value
        return typed_value(file, value, hint, name)

    def entries(self) -> list[Entry]:
        """The instances to run: all of them, or the one that was picked."""
        pick = self.request.pick
        if self.inputs:
            entries = self._read_jobs(pick if pick and pick > 0 else None)
        elif self.signature.needs_instance:
            raise InputError(
                f"{self.spec.name} needs an instance: give --input FILE, or `input:` in a problem file"
            )
        else:
            entries = [Entry(self.spec.name, 1, self, None)]
        if pick is not None and not 1 <= pick <= len(entries):
            raise InputError(f"cannot pick instance {pick}: they are numbered from 1 to {len(entries)}")
        return entries[-1:] if pick else entries

    def _read_jobs(self, last: int | None) -> list[Entry]:
        entries: list[Entry] = []
        stems = Counter(given.source.name for given in self.inputs)
        for given in self.inputs:
            if len(entries) == last:
                break
            room = MAX_INSTANCES - len(entries)
            reading = self.read(given if last else replace(given, source=replace(given.source, room=room)))
            wanted = islice(reading, min(last - len(entries), room + 1) if last else room + 1)
            items = _about(given, list[Instance | InputError], wanted)
            if not items:
                raise given.locate(InputError("the input holds no instance", 1))
            if len(items) > room:
                raise given.locate(TooManyInstances())
            stem = given.source.name
            for n, item in enumerate(items, 1):
                name = str(getattr(item, "name", "") or (f"{stem} #{n}" if len(items) > 1 else stem))
                if len(self.inputs) > 1:
                    name = _with_file(name, stem, stem if stems[stem] == 1 else str(given.name))
                entries.append(Entry(name, len(entries) + 1, self, item, given))
        return entries

    def read(self, given: Input) -> Iterator[Instance | InputError]:
        if not overrides(self.spec.cls, "read"):
            raise InputError(f"{self.spec.name} has no file format, so it takes no input; give it params")
        try:
            for item in self.spec.cls.read(given.source):
                if not isinstance(item, Instance | InputError):
                    raise RuleError(
                        f"`read` must yield Instance(name, data) or InputError, not {brief(item)}"
                    )
                yield given.locate(item) if isinstance(item, InputError) else item
        except TooManyInstances as error:
            raise given.locate(error) from None
        except InputError as error:
            yield given.locate(error)
        except ValueError as error:
            yield given.locate(InputError(f"cannot read this input: {error}"))
        except Exception as error:
            raise as_rule_error(error) from error

    def build(self, name: str, instance: Instance | None, origin: Input | None = None) -> Problem[Any]:
        known = list(self.signature.params.items())
        if instance and not self.signature.needs_instance:
            known = known[1:]  # the instance fills the first argument
        for param, declared in known:
            if declared.default is REQUIRED and param not in self.params:
                where = self.spec.file.name if self.spec.file and param not in self.spec.params else None
                raise InputError(
                    f"the param '{param}' is missing; give it in params or with --set", path=where
                )
        try:
            problem: Problem[Any] = _about(
                origin, self.spec.cls, *([instance.data] if instance else []), **self.params
            )
        except StateSearchError as error:
            raise (self._locate(error, origin) if isinstance(error, InputError) else error) from None
        except ValueError as error:
            located = self._locate(InputError(" ".join(str(error).splitlines())), origin)
            if located.path is None and (place := place_of(error)):
                located = InputError(located.message, place.line, place.column, place.path)
            raise located from error
        except Exception as error:
            raise as_rule_error(error) from error
        set_origin(problem, Origin(name, self.spec.search))
        return problem

    def _locate(self, error: InputError, origin: Input | None) -> InputError:
        """A constructor's complaint, placed at the param that it starts with, or else at the input."""
        if error.path is None and error.line is None:
            first_word = error.message.split(" ")[0].strip("`':")
            if first_word in self.given:
                file, _, value = self.given[first_word]
                return file.error(value, error.message)
        return origin.locate(error) if origin else error


def _about(given: Input | None, work: Callable[..., T], /, *arguments: Any, **named: Any) -> T:
    """Call the problem's own code, where `doubt` needs to know how the input was given."""
    earlier = asking.set(bool(given and given.asks))
    try:
        return work(*arguments, **named)
    finally:
        asking.reset(earlier)


def _with_file(name: str, stem: str, file: str) -> str:
    """Among several files, an instance's name begins with its file's."""
    return file + name.removeprefix(stem) if f"{name} #".startswith(f"{stem} #") else f"{file}: {name}"


def _setting(text: str) -> tuple[str, Given]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"--set takes NAME=VALUE, not {brief(text)}")
    file = YamlFile(value, f"--set {name}")
    node = file.compose() or ScalarNode("", "")
    return name.strip(), (file, node, node)


def _request(path: str | Path, pick: int | None, params: object, given: object) -> Request:
    params = {} if params is None else params
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise InputError(f"params must be a dict from names to values, not {brief(params)}")
    if isinstance(given, str):
        if Path(given).suffix and os.path.isfile(given):
            raise InputError(f"input takes an instance's text; for the file, give Path({given!r})")
        return Request(path, Input(Source(tidy(given)), "input"), pick=pick, params=params)
    if not isinstance(given, Path | None):
        raise InputError(f"input must be an instance's text or a Path, not {brief(given)}")
    return Request(path, given, pick=pick, params=params)


def load(
    path: str | Path,
    pick: int | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    input: str | Path | None = None,
) -> Problem[Any]:
    """The problem in a YAML file, `file.py:Class` or a plugin. It carries its file's `search:` defaults.

    Of several instances, `pick` chooses one, counting from 1. `params` override the file's, and `input`
    replaces its instances: it is their text, or the `Path` of a file.
    """
    return only_entry(_request(path, pick, params, input)).build()


def load_all(
    path: str | Path, *, params: Mapping[str, Any] | None = None, input: str | Path | None = None
) -> list[Problem[Any]]:
    """A problem for every instance."""
    return [entry.build() for entry in Loader(_request(path, None, params, input)).entries()]


def only_entry(request: Request) -> Entry:
    entries = Loader(request).entries()
    if len(entries) > 1:
        raise InputError(
            f"the input holds {len(entries)} instances; choose one with --pick N (pick=N in Python)"
        )
    return entries[0]
