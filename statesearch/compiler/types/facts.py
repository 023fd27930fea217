"""What earlier passes over the rules learnt, and the names of the flags that several parts share."""

from collections.abc import Hashable
from typing import NamedTuple

from statesearch.compiler.types.kinds import Items, Type

BOXED = "records are boxed"
LASTING = "a record outlasts the round of the loop that made it"
OWNERS = "lists have owners"
READS_TEXT = "text that the rules build is read"
READS_ACTIONS = "so is the action of a move"
LITERALS_CHANGE = "a set or dict that is written out may be changed"
DISGUISED_INTS = "a bool or an enum member is held as a plain int"
KEYS_MATTER = "the rules ask which keys a constant defaultdict has"
MARKS = "objects are marked as they are copied or packed, to find those that are shared"
READS_ALL_TEXT = "text is read that only Python can format"
INTERPRETS = "a state that compiled code cannot get past goes to Python"
COMPILES_ALL = "nothing is left to Python"
CALLS_PYTHON = "the code calls Python"
MAY_WRITE = "a call into Python may write to what a lookup reads"
OWNED_BY_RECORDS = "records are held as objects, whose lists take copies of what is put in them"
NEW_RESULT = "Python has given a value of a new kind"
UNSAFE = "the search must stay in Python"
"""This and the last are the fixes of faults."""
IS_MADE, IS_WRITTEN_TO, IS_TOLD_APART = "the rules make", "the rules write to", "the rules use `is` on"
"""Each goes with a class."""
UNORDERED = "the rules loop over a set, whose order is not Python's"


class Reshape(NamedTuple):
    """The fix for a state that does not fit the layout. If showing it to the layout changes nothing, the
    flag `otherwise` is set."""

    otherwise: Hashable = None


class Facts:
    """A pass that learns a fact too late is repeated."""

    def __init__(self) -> None:
        self.passes = 0
        self.stale = False
        self.has_refused = False
        """This pass refused something, if only in a case that may never come about."""
        self.variables: dict[Hashable, list[Type]] = {}
        self.lists: dict[Hashable, Items] = {}
        self.attributes: dict[type, dict[str, Items]] = {}
        """Of each ordinary class, in the order of their places in an object."""
        self.scratch_space: dict[Hashable, str] = {}
        """The globals and attributes of constants that the rules write to, with their names."""
        self.flags: set[Hashable] = set()
        self._denied: set[Hashable] = set()
        self._asked: dict[type, int] = {}

    def begin_pass(self) -> None:
        self.passes += 1
        self.stale = self.has_refused = False
        self._denied = set()

    def holds(self, flag: Hashable) -> bool:
        if flag not in self.flags:
            self._denied.add(flag)
        return flag in self.flags

    def learn(self, flag: Hashable) -> None:
        self.flags.add(flag)
        self.stale |= flag in self._denied

    def end_pass(self) -> None:
        """If what was refused may be text that was not built, the next pass builds it."""
        if self.has_refused and READS_TEXT in self._denied:
            self.learn(READS_TEXT)
        if self.has_refused and READS_ACTIONS in self._denied and not self.stale:
            self.learn(READS_ACTIONS)

    @property
    def what_is_built(self) -> set[Hashable]:
        """When this changes, so do the types of many values."""
        return self.flags & {READS_TEXT, READS_ACTIONS, READS_ALL_TEXT, LITERALS_CHANGE, *self.scratch_space}

    def forget_types(self) -> None:
        self.variables, self.lists, self.attributes, self.stale = {}, {}, {}, True

    def attributes_of(self, cls: type) -> dict[str, Items]:
        self._asked[cls] = self.passes
        return self.attributes.setdefault(cls, {})

    def add_attribute(self, cls: type, name: str, items: Items) -> None:
        self.stale |= self._asked.get(cls) == self.passes
        self.attributes[cls][name] = items

    def items_at(self, site: Hashable) -> Items:
        return self.lists.setdefault(site, Items())

    def item_type(self, items: Items) -> Type | None:
        items.root.read_in_pass = self.passes
        return items.root.type

    def set_item_type(self, items: Items, item: Type | None) -> None:
        root = items.root
        if item != root.type:
            root.type = item
            self.stale |= root.read_in_pass == self.passes
