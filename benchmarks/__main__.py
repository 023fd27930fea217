"""The benchmark command."""

import tempfile
from pathlib import Path

import click

from benchmarks.measuring import HERE, TIME, Bench, Figure, Skipped
from benchmarks.suite import SUITE, warm_up


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SUITE)))
@click.option("--repeats", type=click.IntRange(1), default=5, show_default=True, help="Runs for each median.")
@click.option(
    "--data", type=Path, default=HERE.parents[1] / "shared/data/public", help="The public instances."
)
@click.option("--chart", type=Path, help="Draw the times against C++ to this file.")
@click.option("--other", type=Path, help="A Python that has another version, to compare with.")
@click.option("--puzzle", "puzzles", type=Path, multiple=True, help="One more Python file for `edit`.")
def main(
    names: tuple[str, ...],
    repeats: int,
    data: Path,
    chart: Path | None,
    other: Path | None,
    puzzles: tuple[Path, ...],
) -> None:
    """Run the named benchmarks, or all (about an hour and 4 GB). Answers that disagree are an error."""
    figures: list[Figure] = []
    with tempfile.TemporaryDirectory() as folder:
        # Python keeps its bytecode, as it does for an installed package.
        environment = {
            "STATESEARCH_CACHE": f"{folder}/cache",
            "PYTHONPYCACHEPREFIX": f"{folder}/bytecode",
            "PYTHONDONTWRITEBYTECODE": "",
        }
        bench = Bench(
            Path(folder),
            data.resolve(),
            repeats,
            environment,
            other and other.absolute(),
            [file.resolve() for file in puzzles],
        )
        warm_up(bench)
        for name in names or SUITE:
            print(f"{name}: {SUITE[name].__doc__}", flush=True)
            try:
                figures += SUITE[name](bench)
            except Skipped as reason:
                print(f"  skipped: {reason}")
    print("\n| Benchmark | Result | Target |\n|---|---|---|")
    for figure in figures:
        print(f"| {figure.name} | {figure.series} {figure.unit} | {figure.verdict} |")
    if chart:
        draw([figure for figure in figures if figure.unit == f"{TIME} C++"], chart)


def draw(figures: list[Figure], path: Path) -> None:
    from matplotlib.figure import Figure as Canvas

    figures = sorted(figures, key=lambda figure: -figure.value)
    canvas = Canvas(figsize=(8, 1 + 0.36 * len(figures)), layout="constrained")
    axes = canvas.subplots()
    colours = ["#3f7fd9" if figure.value <= 1 else "#f5a94e" for figure in figures]
    bars = axes.barh([figure.name for figure in figures], [figure.value for figure in figures], color=colours)
    for bar, figure in zip(bars, figures, strict=True):
        ends, middle = (min(figure.series.values), max(figure.series.values)), bar.get_center()[1]
        axes.plot(ends, [middle] * 2, color="#1c2128", linewidth=1)
        axes.annotate(
            f"{figure.value:.2f}", (ends[1], middle), (4, 0), textcoords="offset points", va="center"
        )
    axes.axvline(1, color="#49525e", linewidth=0.8, linestyle=":", zorder=0)
    axes.set_xlabel("time as a multiple of hand-written C++ (median and range)")
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path)


main()
