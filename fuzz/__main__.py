"""The command line of the fuzzer."""

import argparse
import os
import random
import sys
import time
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from fuzz.campaign import Failure, Tally, code_cache, run_campaign, seeds_from
from fuzz.programs import GRAMMARS, SUFFIXES, Program, all_productions, generate
from fuzz.worker import HANG_SECONDS, Worker, WorkerError

_DEFAULT_PROGRAMS = 200
_LISTED = 15


def _positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("dev.py fuzz", description="Run random programs on both engines.")
    add = parser.add_argument
    add("--programs", type=_positive, metavar="N", help=f"how many to run (default {_DEFAULT_PROGRAMS})")
    add("--minutes", type=float, metavar="M", help="start no program after this long")
    add("--seed", type=int, metavar="S", help="the first program's seed (default: a random one)")
    add("--jobs", type=_positive, default=1, metavar="J", help="worker processes")
    add("--only", choices=list(GRAMMARS), help="skip the seeds of the other language")
    add("--tier", choices=["quick", "optimized"], default="quick", help="the code to test (default quick)")
    add("--replay", metavar="SEED|FILE", help="run one program, and show it")
    add("--prepare", metavar="MODULE:FUNCTION", help="what each worker calls before its first program")
    add("--no-shrink", action="store_true", help="save failures as they are")
    add("--hang-seconds", type=float, default=HANG_SECONDS, metavar="T", help="when to give a program up")
    add("--out", type=Path, default=Path("fuzz-failures"), metavar="FOLDER", help="where failures go")
    add("--verbose", action="store_true", help="list every reason and every unused production")
    return parser


def _save(failure: Failure, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{failure.outcome.kind}-{failure.seed}{SUFFIXES[failure.program.language]}"
    path.write_text(str(failure), encoding="utf-8")
    print(f"\n{failure}Saved. To run it again: python3 dev.py fuzz --replay {path}", flush=True)


def _print_list(title: str, lines: list[str], verbose: bool) -> None:
    if lines:
        print(f"\n{title}:", *(lines if verbose else lines[:_LISTED]), sep="\n  ")
    if not verbose and len(lines) > _LISTED:
        print(f"  and {len(lines) - _LISTED} more; see --verbose")


def _summarize(tally: Tally, languages: list[str], verbose: bool) -> None:
    total = tally.outcomes.total()
    reasons = [f"{times:4} {kind}: {reason}" for (kind, reason), times in tally.reasons.most_common()]
    _print_list("Why programs gave no result", reasons, verbose)
    productions = dict.fromkeys(each for language in languages for each in all_productions(language))
    unused = [f"{p.kind}: {p.template!r:.100}" for p in productions if p not in tally.compiled_productions]
    if total > 1:
        _print_list(f"In no program that compiled, of {len(productions)} productions", unused, verbose)
    print(f"\n{total:,} programs, {tally.judging_seconds / max(total, 1):.2f} s each")
    for kind, times in tally.outcomes.most_common():
        print(f"{times:6,} {times / total:6.1%}  {kind}")


def _replay_file(path: Path, options: argparse.Namespace) -> int:
    program = Program("python" if path.suffix == ".py" else "yaml", path.read_text(encoding="utf-8"))
    with code_cache() as cache, closing(Worker(cache, options.prepare, options.hang_seconds)) as worker:
        outcome = worker.judge(program)
    print(f"{outcome.kind}\n{outcome.detail}".strip())
    return int(outcome.failed)


def _run(options: argparse.Namespace) -> int:
    if options.replay is None:
        first = random.randrange(10**9) if options.seed is None else options.seed
        programs = options.programs or (_DEFAULT_PROGRAMS if options.minutes is None else None)
        seeds = islice(seeds_from(first, options.only), programs)
        print(f"Seeds from {first}.", flush=True)
    elif options.replay.isdecimal():
        seeds = islice(seeds_from(int(options.replay)), 1)
        print(generate(int(options.replay)).program.text, flush=True)
    else:
        return _replay_file(Path(options.replay), options)
    tally, started = Tally(), time.monotonic()
    with suppress(KeyboardInterrupt):
        run_campaign(
            seeds,
            tally,
            prepare=options.prepare,
            jobs=options.jobs,
            shrinks=not options.no_shrink,
            hang_seconds=options.hang_seconds,
            is_over=lambda: options.minutes is not None and time.monotonic() - started > options.minutes * 60,
            report=lambda failure: _save(failure, options.out),
        )
    _summarize(tally, [options.only] if options.only else list(GRAMMARS), options.verbose)
    return int(bool(tally.failures))


def main(arguments: list[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        with patch.dict(os.environ, STATESEARCH_TIER=options.tier):  # which the workers inherit
            return _run(options)
    except (WorkerError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
