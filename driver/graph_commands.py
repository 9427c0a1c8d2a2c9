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
        columns = [
            {"name": name, "states": states, "gaps": seen.gaps[name], "kind": seen.kinds[name]}
            for name, states in seen.states.items()
        ]
        notes = with_flags_as_json(seen.notes)
        print_json({"rows": seen.rows, "variables": columns, "notes": notes})
        return
    click.echo(f"{seen.rows:,} rows, {len(seen.states):,} variables")
    width = min(max(len(printable(name)) for name in seen.states), 30)
    for name, states in seen.states.items():
        gaps = f"; {seen.gaps[name]:,} gaps" if seen.gaps[name] else ""
        words = [seen.kinds[name]] * (seen.kinds[name] not in ("labels", "ranges"))
        kind = ", ".join(words + [f"{len(states):,} states: {listed(states, 8)}"] * bool(states))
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
@flags.option(
    "--out FILE", "Write the network here. The extension picks the format.", required=True
)
@flags.option(
    "--bootstrap N",
    "Fit it to N resamples too, for intervals. The file, which must be .json, then names its "
    "table, on which effect and check work.",
    type=int,
)
@flags.config
@flags.overwrite_table
def fit(data: str, arcs: str, out: str, overwrite: bool, **given: Any) -> None:
    """Fit a graph's probabilities and coefficients to a table.

    ARCS is a network, a result folder, or a file with a graph: a from,to list, a matrix, DOT,
    GraphML, a model string of bnlearn, or Tetrad's text.
    """
    spare(out, data, arcs, given["config"], overwrite=overwrite)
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
@flags.option("--reference ARCS_OR_NETWORK", "Show the differences from this graph.")
@flags.option(
    "--show network|consensus|cpdag|unrolled|pag",
    "Draw the best network, a bootstrap's consensus, or the best network without the "
    "directions that are open. A dynamic network is drawn in summary, or unrolled over its steps. "
    "pag is the graph of --hidden-causes. [network]",
    default="network",
)
@flags.option("--around NAME", "Draw only this variable's Markov blanket.")
@flags.option(
    "--tier A,B",
    "Draw these variables in a band of their own. Repeatable. [a result's tiers]",
    "tiers",
    multiple=True,
)
@flags.option("--no-tiers", "Draw no bands.")
@flags.option(
    "--name VARIABLE TEXT", "Show this text for a variable. Repeatable.", "names", multiple=True
)
@flags.option("--no-legend", "Leave out the legend.")
@flags.option("--out FILE", "Write the picture as .svg, .pdf or .png. [SVG, to standard output]")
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
