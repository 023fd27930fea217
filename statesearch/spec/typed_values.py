"""YAML nodes as Python values. The expected type decides what a plain word means, not YAML's own guesses."""

import math
import re
from collections import Counter, abc
from decimal import Decimal
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from statesearch.core.errors import InputError, brief, suggest
from statesearch.core.options import plain_words
from statesearch.language.limits import MAX_SAME_HASH
from statesearch.spec.yaml_file import YamlFile, is_null

_INTEGER = re.compile(
    r"[+-]?(\d{1,4000}|\d{1,3}(_\d{3}){1,99})|0x[0-9a-fA-F]{1,999}|0b[01]{1,4000}", re.ASCII
)
_FLOAT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_BOOLS = {"true": True, "false": False}
_LOOSE_BOOLS = _BOOLS | {"yes": True, "no": False, "on": True, "off": False}
_SEQUENCES = (list, tuple, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection, abc.Set)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_ANYTHING = (Any, object, abc.Hashable)


class _Spelt(float):
    """A name such as 1.10, which a file may tell from 1.1."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def typed_value(file: YamlFile, node: Node, hint: Any, what: str, hashable: bool = False) -> Any:
    """The value of a node, checked against an annotation. `what` names it in errors."""
    file.check_whole(node)
    failure: InputError | None = None
    for arm in _arms(hint):
        try:
            value = _convert(file, node, arm, what, hashable)
        except InputError as error:
            failure = failure or error
            continue
        if value is not NotImplemented:
            return value
    if failure:
        raise failure
    if isinstance(node, ScalarNode):
        kinds = [_kind(arm) for arm in _arms(hint)]
        if node.style and _number(node.value.strip()) is not None and {int, float} & set(kinds):
            unquoted = ScalarNode(node.tag, node.value.strip(), node.start_mark, node.end_mark)
            return typed_value(file, unquoted, hint, what, hashable)
        if set(_SEQUENCES) & set(kinds) and (items := bare_list(node)):
            return typed_value(file, items, hint, what, hashable)
    words = [word for arm in _arms(hint) if get_origin(arm) is Literal for word in get_args(arm)]
    if isinstance(node, ScalarNode):
        got = brief(node.value) if node.value else "empty"
        near = suggest(node.value, map(str, words)) if words else ""
        got += near if "did you mean" in near else ""
    else:
        got = "a mapping" if isinstance(node, MappingNode) else f"a list of {len(node.value)}"
    raise file.error(node, f"{what} must be {describe_type(hint)}, not {got}")


def bare_list(node: Node) -> SequenceNode | None:
    """A list that was written without its brackets: `1,1`, `(1, 1)`, or numbers with spaces between."""
    if not isinstance(node, ScalarNode):
        return None
    text = node.value.strip()
    text = text[1:-1] if text[:1] + text[-1:] == "()" else text
    words = [word.strip() for word in text.split(",")] if "," in text else text.split()
    numeric = all(_number(word) is not None for word in words)
    if len(words) < 2 or not (numeric or ("," in text and all(words) and not re.search(r"[][(){}]", text))):
        return None
    items = [ScalarNode(node.tag, word, node.start_mark, node.end_mark) for word in words]
    return SequenceNode(node.tag, items, node.start_mark, node.end_mark)


def _kind(arm: Any) -> Any:
    return _kind(get_args(arm)[0]) if get_origin(arm) is Annotated else get_origin(arm) or arm


def _preference(arm: Any) -> tuple[bool, ...]:
    origin: Any = get_origin(arm)
    return origin is not Literal, arm is str, arm is float


def _arms(hint: Any) -> list[Any]:
    """The alternatives of a union, with those that take any text last. A file cannot hold a function."""
    if get_origin(hint) in (Union, UnionType):
        arms = [arm for part in get_args(hint) for arm in _arms(part) if get_origin(arm) is not abc.Callable]
        return sorted(arms, key=_preference)
    return [getattr(hint, "__value__", hint)]


def _convert(file: YamlFile, node: Node, arm: Any, what: str, hashable: bool) -> Any:
    """NotImplemented if the node is not of this kind at all."""
    kind, arguments = get_origin(arm) or arm, get_args(arm)
    if kind is Annotated:
        value = _convert(file, node, arguments[0], what, hashable)
        return value if value is NotImplemented else _validate(file, node, value, arm, what)
    anything = kind in _ANYTHING
    if isinstance(node, SequenceNode) and (anything or kind in _SEQUENCES):
        fixed = kind is tuple and arguments and arguments[-1] is not ...
        hints = arguments if fixed else [arguments[0] if arguments else Any] * len(node.value)
        if len(hints) != len(node.value):
            return NotImplemented
        hashable = hashable or kind in (set, frozenset, abc.Set, abc.Hashable)
        pairs = zip(node.value, hints, strict=True)
        items = [typed_value(file, item, hint, f"an item of {what}", hashable) for item, hint in pairs]
        return kind(items) if kind in (tuple, set, frozenset) else tuple(items) if hashable else items
    if isinstance(node, MappingNode) and (anything or kind in _MAPPINGS):
        return NotImplemented if hashable or kind is abc.Hashable else _mapping(file, node, arguments, what)
    if anything or kind in (Literal, NoneType, None, bool, int, float, str):
        return _scalar(node, kind, arguments) if isinstance(node, ScalarNode) else NotImplemented
    if kind in _SEQUENCES or kind in _MAPPINGS:
        return NotImplemented
    return _validate(file, node, typed_value(file, node, Any, what), arm, what)


def _mapping(file: YamlFile, node: MappingNode, arguments: tuple[Any, ...], what: str) -> dict[Any, Any]:
    key_hint, value_hint = arguments or (Any, Any)
    found, hashes = {}, Counter[int]()
    for key_node, value_node in node.value:
        file.check_pair(node, key_node, value_node)
        if key_hint is str and key_node.value == "~":  # a map's symbol, which YAML takes for null
            key_node = ScalarNode(key_node.tag, "~", key_node.start_mark, key_node.end_mark, "'")
        key = typed_value(file, key_node, key_hint, f"a key of {what}", hashable=True)
        hashes[hash(key)] += 1
        if hashes[hash(key)] > MAX_SAME_HASH:  # each would be compared with all the others
            raise file.error(key_node, f"{what} is past the limit of {MAX_SAME_HASH} keys with the same hash")
        if key in found:
            raise file.error(key_node, f"duplicate key {brief(key)} in {what}")
        found[key] = typed_value(file, value_node, value_hint, f"{what}[{brief(key)}]")
    return found


def _scalar(node: ScalarNode, kind: Any, arguments: tuple[Any, ...]) -> Any:
    text: str = node.value
    if kind is Literal:
        return next((choice for choice in arguments if str(choice) == text), NotImplemented)
    if is_null(node):
        return None if kind in (NoneType, None, *_ANYTHING) else NotImplemented
    if kind is str:
        return text
    number = None if node.style else _number(text)
    if kind in _ANYTHING:
        if node.style or re.fullmatch(r"0\d+", text):  # such as the board 012345678
            return text
        if kind is abc.Hashable and isinstance(number, float) and str(number) != text:
            return _Spelt(text)
        return _BOOLS.get(text.lower(), text) if number is None else number
    if kind is bool and not node.style:
        return _LOOSE_BOOLS.get(text.lower(), NotImplemented)
    if kind is int and isinstance(number, float):
        exact = Decimal(text)
        return int(exact) if exact == int(exact) else NotImplemented  # as a float, 1e23 is not 10 ** 23
    return number if kind in (int, float) and number is not None else NotImplemented


def _number(text: str) -> float | None:
    if _INTEGER.fullmatch(text):
        return int(text, 0 if text[:2] in ("0x", "0b") else 10)
    return float(text) if len(text) < 400 and _FLOAT.fullmatch(text) and math.isfinite(float(text)) else None


def _validate(file: YamlFile, node: Node, value: Any, hint: Any, what: str) -> Any:
    try:
        return msgspec.convert(value, hint, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        raise file.error(node, f"{what} cannot be {brief(value)}: {plain_words(error)}") from None
    except (TypeError, NotImplementedError, OverflowError):
        raise file.error(node, f"{what} cannot be given as {brief(value)}") from None


def _from_text(kind: type, value: Any) -> Any:
    if issubclass(kind, PurePath) and isinstance(value, str):
        return kind(value)
    raise NotImplementedError


def describe_type(hint: Any) -> str:
    """An annotation in words."""
    return " or ".join(dict.fromkeys(map(_describe_arm, _arms(hint))))


def _describe_arm(arm: Any) -> str:
    kind, arguments = get_origin(arm) or arm, get_args(arm)
    if kind is Annotated:
        return describe_type(arguments[0])
    if kind is Literal:
        return " or ".join(map(str, arguments))
    if kind is tuple and arguments and arguments[-1] is not ...:
        return f"[{', '.join(map(describe_type, arguments))}]"
    if kind in _SEQUENCES:
        return f"a list, each item {describe_type(arguments[0])}" if arguments else "a list"
    if kind in _MAPPINGS:
        return "a mapping"
    words = {int: "a whole number", float: "a number", str: "text", bool: "true or false", NoneType: "null"}
    return "any value" if kind in _ANYTHING else words.get(kind, getattr(kind, "__name__", str(kind)))
