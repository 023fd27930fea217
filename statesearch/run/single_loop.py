"""Work that is one loop, and no strategy."""

from collections.abc import Callable
from typing import TypeVar

from statesearch.core.result import StopReason
from statesearch.run.driver import ONE_CORE, Driver, finish
from statesearch.search.loops import Loop
from statesearch.search.strategies import Steps

L = TypeVar("L", bound=Loop)


def run_loop(driver: Driver, doing: str, make: Callable[[], L], at_end: Callable[[L], None]) -> StopReason:
    """The loop is made again if the engine changes. `at_end` reads each, finished or stopped."""

    def work(_: Driver) -> Steps:
        driver.doing, loop = doing, make()
        yield from driver.drive(loop, proves=False, at_end=lambda: at_end(loop))
        return "complete"

    if driver.options.workers != 1 and driver.options.engine == "python":
        driver.note(ONE_CORE, urgent=True)
    return finish(driver.run(work))
