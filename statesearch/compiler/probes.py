"""Coverage probes: compiled code logs each state that is the first to reach a block of the rules."""

import re
from collections.abc import Sequence
from itertools import count

from statesearch.compiler.ir import PROBE
from statesearch.compiler.machine import Workspace
from statesearch.compiler.translation import Definition

_ENTRY = re.compile(r"define i64 @(\w+)\((.*)\) .*")
# So that a probe takes no register from the code around it, and keeps no load inside a loop.
_ASIDE = "cold noinline optnone nounwind willreturn memory(inaccessiblemem: readwrite)"
_DECLARATIONS = ("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",)


def _field(name: str) -> str:
    return f"%{name} = getelementptr i8, ptr %self, i64 {getattr(Workspace, name).offset}"


def _helpers() -> list[Definition]:
    probe = f"""{_field("unreached")}
%blocks = load ptr, ptr %unreached
%at = getelementptr i8, ptr %blocks, i64 %block
%mark = load i8, ptr %at
%is_known = icmp eq i8 %mark, 0
br i1 %is_known, label %done, label %new, !prof !0
new:
call preserve_mostcc void @probe.reach(ptr %self, ptr %at)
br label %done
done:
ret void"""
    reach = f"""{_field("is_new")}
%first = load i8, ptr %at
store i8 0, ptr %at
%before = load i8, ptr %is_new
%after = or i8 %before, %first
store i8 %after, ptr %is_new
ret void"""
    log = f"""{_field("is_new")}
{_field("log_top")}
{_field("log_end")}
{_field("state_bytes")}
store i8 0, ptr %is_new
%top = load ptr, ptr %log_top
%size = load i64, ptr %state_bytes
store i64 %entry_point, ptr %top, align 1
%copy = getelementptr i8, ptr %top, i64 8
call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %state, i64 %size, i1 false)
%next = getelementptr i8, ptr %copy, i64 %size
%end = load ptr, ptr %log_end
%fits = icmp ule ptr %next, %end
%new_top = select i1 %fits, ptr %next, ptr %top
store ptr %new_top, ptr %log_top
ret void"""
    return [
        Definition(
            "define internal void @probe.block(ptr %self, i64 %block) alwaysinline nounwind",
            probe,
            _DECLARATIONS,
        ),
        Definition(
            f"define internal preserve_mostcc void @probe.reach(ptr %self, ptr %at) {_ASIDE}", reach, ()
        ),
        Definition(
            "define internal void @log.state(ptr %self, ptr %state, i64 %entry_point) cold noinline nounwind",
            log,
            (),
        ),
    ]


def count_blocks(definitions: Sequence[Definition]) -> int:
    return sum(definition.body.count(PROBE) for definition in definitions)


def with_probes(
    definitions: Sequence[Definition], entry_points: Sequence[str], unreached: bytes
) -> list[Definition]:
    """With a probe in each block whose byte is 1. An entry point's second argument is its state."""
    if not any(unreached):
        return list(definitions)
    numbers, probed = count(), _helpers()

    def probe(_: re.Match[str]) -> str:
        return f"call void @probe.block(ptr %self, i64 {block})" if unreached[block := next(numbers)] else ""

    for heading, body, declarations in definitions:
        if entry := _ENTRY.fullmatch(heading):
            name, arguments = entry.groups()
            wrapper = f"""%result = call i64 @{name}.rules({arguments.replace(" noalias", "")})
{_field("is_new")}
%flag = load volatile i8, ptr %is_new
%is_known = icmp eq i8 %flag, 0
br i1 %is_known, label %done, label %new, !prof !0
new:
call void @log.state(ptr %self, ptr %state, i64 {entry_points.index(name)})
br label %done
done:
ret i64 %result"""
            probed.append(Definition(heading, wrapper, ()))
            heading = heading.replace(f"i64 @{name}(", f"internal i64 @{name}.rules(")
        probed.append(Definition(heading, re.sub(PROBE, probe, body), declarations))
    return probed
