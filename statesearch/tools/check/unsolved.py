"""What is no fault in itself, but is how many a slip shows: a rule that makes no move, or no goal at all."""

from statesearch.analysis.analyze import analyze_with
from statesearch.analysis.diagnosis import UnusedMoves
from statesearch.core.options import Options
from statesearch.core.values import INFINITY
from statesearch.run.paths import MOVES_SHOWN, move_lines, shown_state, state_lines
from statesearch.run.session import Session
from statesearch.tools.check.findings import Budget
from statesearch.tools.check.survey import Survey

_FURTHER = 10  # a plain sweep is so much cheaper than the survey
_TIME_SHARE = 0.2
_PERHAPS = "no move so far from "


def report_unsolved(survey: Survey, budget: Budget) -> None:
    if any(node.ending < INFINITY for node in survey.nodes):
        survey.report.solvable = True
        _watch_moves(survey)
    else:
        _sweep_further(survey, budget)
    survey.report.warnings += [f"this never made a move: {name}" for name in survey.report.unused]


def _watch_moves(survey: Survey) -> None:
    watcher, report = UnusedMoves(survey.rules), survey.report
    for node in survey.expanded:
        if not watcher.is_settled:
            survey.ask(node, watcher.examine)
    if report.complete:
        report.unused = watcher.names()
    else:
        report.notes += [_PERHAPS + name for name in watcher.names()]


def _sweep_further(survey: Survey, budget: Budget) -> None:
    rules, report = survey.rules, survey.report
    options = Options(
        engine="python",
        max_depth=rules.max_depth,
        node_limit=_FURTHER * budget.node_limit,
        time_limit=_TIME_SHARE * budget.time_limit,
    )
    analysis = analyze_with(rules.problem, options, Session())
    if analysis.stop_reason == "interrupted":
        raise KeyboardInterrupt
    report.unused = analysis.unused
    report.notes += [_PERHAPS + name for name in analysis.perhaps_unused]
    if analysis.goals or not analysis.complete:
        report.solvable = True if analysis.goals else None
        return
    report.solvable = False
    within = "" if rules.max_depth is None else f" within max_depth {rules.max_depth}"
    lines = [f"no reachable state is a goal{within} ({analysis.states:,} in all), so there is no solution"]
    if miss := analysis.nearest_miss:
        report.nearest_miss, earlier = miss.to_dict(), max(0, len(miss.labels) - MOVES_SHOWN)
        state, *board = state_lines(*shown_state(rules.problem, miss.state))
        lines += [f"The nearest miss ({miss}) is {state}", *board]
        lines += move_lines(miss.labels[earlier:], earlier, where=", which --json lists")
    report.warnings.append("\n  ".join(lines))
