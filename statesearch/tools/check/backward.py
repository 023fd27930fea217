"""Holding `goal_states`, `reversible` and `predecessors` against a surveyed graph."""

from functools import partial
from time import monotonic

from statesearch.core.errors import RuleError
from statesearch.core.values import INFINITY
from statesearch.run.promises import backward_fault
from statesearch.search.two_ends import goals_of
from statesearch.tools.check.survey import Survey


def check_backward(survey: Survey, deadline: float) -> int:
    """Returns how many states were examined."""
    rules = survey.rules if survey.rules.reversible else survey.rules.without("canonical")
    try:
        goals = goals_of(rules)
    except RuleError as error:
        survey.note(survey.root, "backward", str(error))
        return 0
    for count, node in enumerate(sorted(survey.nodes, key=lambda node: node.ending == INFINITY)):
        if monotonic() > deadline:
            return count
        children = [(e.action, survey.ask(e.to, rules.representative), e.value) for e in node.edges or ()]
        if fault := survey.ask(node, partial(backward_fault, rules, goals=goals, children=children)):
            survey.note(node, "backward", fault)
    return len(survey.nodes)
