"""The commands for tables and graphs that the user brings."""

from typing import Any

import click

import islands
from driver import flags
from driver.display import print_figures, print_json, printable, with_flags_as_json
from driver.inputs import spare
from islands.errors import listed
from islands.settings.as_flags import with_flags


@click.command(cls=flags.WithSettings, call="inspect")
@flags.path("data")
@flags.config
@flags.as_json
def inspect(data: str, as_json: bool, **given: Any) -> None:
    """Show the variables and states that a table would give."""
    seen = islands.inspect(data, **given)
    if as_json:
        columns = [{"name": n, "states": s, "gaps": seen.gaps[n]} for n, s in seen.states.items()]
        print_json(
            {"rows": seen.rows, "variables": columns, "notes": with_flags_as_json(seen.notes)}
        )
        return
    click.echo(f"{seen.rows:,} rows, {len(seen.states):,} variables")
    width = min(max(len(printable(name)) for name in seen.states), 30)
    for name, states in seen.states.items():
        gaps = f"; {seen.gaps[name]:,} gaps" if seen.gaps[name] else ""
        kind = f"{len(states):,} states: {listed(states, 8)}" if states else "continuous"
        click.echo(f"  {printable(name):{width}}  {kind}{gaps}")
    for note in seen.notes:
        click.echo(with_flags(note))


@click.command(cls=flags.WithSettings, call="score")
@flags.path("data")
@flags.path("arcs")
@flags.config
@flags.as_json
def score(data: str, arcs: str, as_json: bool, **given: Any) -> None:
    """Score a graph on a table.

    ARCS is a network, a result folder, or a file with a graph: a from,to list, a matrix, DOT,
    GraphML, a model string of bnlearn, or Tetrad's text.
    """
    value = islands.score(data, arcs, **given)
    if as_json:
        print_json({"score": value})
    else:
        click.echo(f"{value:.4f}")


@click.command(cls=flags.WithSettings, call="fit")
@flags.path("data")
@flags.path("arcs")
@click.option(
    "--out",
    metavar="FILE",
    required=True,
    help="Write the network here. The extension picks the format.",
)
@flags.config
def fit(data: str, arcs: str, out: str, **given: Any) -> None:
    """Fit a graph's probabilities and coefficients to a table.

    ARCS is a network, a result folder, or a file with a graph: a from,to list, a matrix, DOT,
    GraphML, a model string of bnlearn, or Tetrad's text.
    """
    spare(out, data, arcs, given["config"])
    islands.fit(data, arcs, **given).save(out)


@click.command()
@flags.path("learned")
@flags.path("reference")
@flags.as_json
def compare(learned: str, reference: str, as_json: bool) -> None:
    """Count how one graph differs from another.

    Each is a network, a result folder, or a file with a graph, as for `score`. The distance is the
    sum of the added, missing and reversed arcs. The cpdag distance ignores the directions that
    no data could decide, and the skeleton figures ignore all directions.
    """
    print_figures(islands.compare(learned, reference)._asdict(), as_json)


@click.command()
@flags.path("graph", "ARCS_OR_NETWORK")
@click.option(
    "--reference", metavar="ARCS_OR_NETWORK", help="Show the differences from this graph."
)
@click.option(
    "--show",
    metavar="network|consensus|cpdag",
    default="network",
    help="Draw the best network, a bootstrap's consensus, or the best network without the "
    "directions that are open. [network]",
)
@click.option("--around", metavar="NAME", help="Draw only this variable's Markov blanket.")
@click.option(
    "--tier",
    "tiers",
    multiple=True,
    metavar="A,B",
    help="Draw these variables in a band of their own. Repeatable. [a result's tiers]",
)
@click.option("--no-tiers", is_flag=True, help="Draw no bands.")
@click.option(
    "--name",
    "names",
    nargs=2,
    multiple=True,
    metavar="VARIABLE TEXT",
    help="Show this text for a variable. Repeatable.",
)
@click.option("--no-legend", is_flag=True, help="Leave out the legend.")
@click.option(
    "--out",
    metavar="FILE",
    help="Write the picture as .svg, .pdf or .png. [SVG, to standard output]",
)
def plot(
    tiers: tuple[str, ...],
    no_tiers: bool,
    names: Any,
    no_legend: bool,
    out: str | None,
    **given: Any,
) -> None:
    """Draw a graph as SVG, PDF or PNG."""
    from driver.setting_flags import split_names

    spare(out, given["graph"], given["reference"])
    bands = [] if no_tiers else list(map(split_names, tiers)) or None
    picture = islands.plot(**given, tiers=bands, names=dict(names), legend=not no_legend)
    if out:
        picture.save(out)
    else:
        click.echo(picture)


COMMANDS = (inspect, score, fit, compare, plot)
