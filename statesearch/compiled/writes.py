"""Code that Python runs for the compiled engine could write to what the compiler has taken for constant."""

from weakref import WeakKeyDictionary

from statesearch.core.errors import brief
from statesearch.search.constants import Image
from statesearch.search.reachable import Reach
from statesearch.search.rules import Rules
from statesearch.search.sealing import NEVER_COPIED
from statesearch.search.signals import Disagreement

_reaches: WeakKeyDictionary[Rules, Reach] = WeakKeyDictionary()


def reach_of(rules: Rules) -> Reach:
    return _reaches.get(rules) or _reaches.setdefault(rules, Reach([*rules.written]))


class Writes:
    def __init__(self, rules: Rules) -> None:
        reach = reach_of(rules)
        things = (
            it for it in reach.found.values() if it is rules.problem or not isinstance(it, NEVER_COPIED)
        )
        self._images = [Image(thing) for thing in things if not isinstance(thing, tuple | frozenset)]
        self._globals = [(names, name, names.get(name)) for names, name in reach.globals]

    def require_none(self) -> None:
        changed = [f"`{name}`" for names, name, old in self._globals if names.get(name) is not old]
        changed += (brief(image.thing) for image in self._images if image.has_changed())
        if changed:
            raise Disagreement(f"the rules change {changed[0]} as they run, which compiled code does not see")
