"""The commands about causes and paths: effect, check and graph."""

from typing import Any

import click

import islands
from driver import flags
from driver.display import print_json, printable
from driver.network_commands import network
from driver.query_command import assignments, typed_evidence
from islands.errors import listed
from islands.settings.as_flags import with_flags


@click.command()
@flags.path("source", "RESULT_OR_NETWORK")
@flags.option("--cause A", "The variable to force.", required=True)
@flags.option("--from a0", "Its state or number for comparison.", "before", required=True)
@flags.option("--to a1", "The one whose effect is wanted.", "after", required=True)
@flags.option(
    "--target X[=x]",
    "The variable that may change, and its state. Without a state, its mean is compared.",
    required=True,
)
@flags.option(
    "--among A=a",
    "Only among the cases that are so, written as evidence is for query. Repeatable.",
    multiple=True,
)
@flags.option("--randomised", "The cause was assigned by chance.")
@flags.option(
    "--adjust A,B", 'Adjust for these, whatever the graph says. "" is for none.', multiple=True
)
@flags.option("--instrument Z", "What bears on the target only through the cause.", multiple=True)
@flags.option(
    "--through M", "Part the effect into what passes through M and what does not.", multiple=True
)
@flags.option(
    "--event E=e",
    "The target is the time to this event, or to the end of follow-up. none says that no time is "
    "cut short.",
)
@flags.option(
    "--horizon T",
    "With --event, the time up to which it is followed. In a series, the steps that the change "
    "lasts. [chosen from the rows]",
)
@flags.data
@flags.option("--report FILE.html", "Write the result's report, with this effect in it.")
@flags.level
@flags.seed
@flags.as_json
def effect(
    source: str,
    target: str,
    among: tuple[str, ...],
    adjust: tuple[str, ...],
    report: str | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """Estimate how forcing one variable would change another.

    The effect is a difference of probabilities, or of means. What you say of the study, or else
    the graph and the tiers, choose what to adjust for. The rows give the size and its interval. A
    bare network answers from its probabilities.
    """
    from islands.causal.answer import as_plain, in_lines
    from islands.result.files import A_REPORT
    from islands.runs.subject import Subject
    from islands.storage.outputs import write_output

    model = (subject := Subject(source)).best
    name, state = target, None
    if "=" in target and target not in map(str, model.variables):
        [(name, state)] = assignments((target,), model.variables).items()
    subgroup = typed_evidence(among, model)
    found = islands.effect(
        source, target=name, state=state, among=subgroup, adjust=adjust or None, **asked
    )
    if report:
        page = subject.result_with_rows(asked["data"]).report([found])
        write_output(report, page.encode(), A_REPORT)
    if as_json:
        print_json(as_plain(found._replace(notes=list(map(with_flags, found.notes)))))
        return
    click.echo(printable(found.question))
    for label, text in in_lines(found).items():
        click.echo(f"{label:14} {text}")


@click.command()
@flags.path("source", "RESULT")
@flags.data
@flags.as_json
def check(source: str, data: str | None, as_json: bool) -> None:
    """Test a graph against the rows, and list what they reject, worst first.

    Each pair that no arc joins should be independent, given the parents of the later one. With
    --data, RESULT may be a network or a file with a graph.
    """
    tested, rejected = islands.check(source, data=data)
    if as_json:
        print_json({"tested": tested, "rejected": [each._asdict() for each in rejected]})
        return
    verdict = f"The rows reject {len(rejected):,} of {tested:,} independences."
    click.echo(
        verdict if tested else "Nothing was tested: the rows are too few, or all pairs have arcs."
    )
    for first, second, given, p in rejected:
        click.echo(
            f"  p = {p:<8.2g} {first!r} and {second!r}, given {listed(given, 8) or 'nothing'}"
        )


@click.command()
@network
@flags.option("--blanket X", "List the Markov blanket of X.")
@flags.option("--ancestors X", "List the variables that have a path to X.")
@flags.option("--descendants X", "List the variables that X has a path to.")
@flags.option("--separated A B", "Say if the arcs make A and B independent.")
@flags.option("--given C", "For --separated, a known variable. Repeatable.", multiple=True)
@flags.option(
    "--adjust A X", "List sets of variables to adjust for, to measure the effect of A on X."
)
@flags.option("--unmeasured C", "For --adjust, one to avoid. Repeatable.", multiple=True)
@flags.as_json
def graph(
    network: str, given: tuple[str, ...], unmeasured: tuple[str, ...], as_json: bool, **asked: Any
) -> None:
    """Answer questions from a network's arcs alone.

    A variable's Markov blanket is its parents, its children and their other parents. Once those
    are known, no other variable says more about it. The answers take every arc as it is drawn.
    --separated and --adjust also take a file with a graph, and use a result's PAG if it has one.
    If such a graph leaves directions open, a set must be right whichever way they point.
    """
    asked = {question: names for question, names in asked.items() if names is not None}
    if not asked or (given and "separated" not in asked) or (unmeasured and "adjust" not in asked):
        raise click.UsageError(
            "Give --blanket, --ancestors, --descendants, --separated (with any --given) or "
            "--adjust (with any --unmeasured)."
        )
    from islands.causal.answer import named_set
    from islands.networks.given_graphs import graph_in, names_a_network
    from islands.networks.graph_questions import warn_of_open_directions
    from islands.networks.loading import load_best
    from islands.networks.separation import BareGraph
    from islands.runs.subject import pag_in

    best: Any
    if names_a_network(network) or asked.keys() - {"separated", "adjust"}:
        model = load_best(network)
        best = model.members[0] if isinstance(model, islands.Ensemble) else model
    else:
        best = BareGraph(graph_in(network, hidden=True))
    causal = pag_in(network) or best
    calls: dict[str, Any] = {
        "blanket": lambda name: best.markov_blanket(name),
        "ancestors": lambda name: best.ancestors(name),
        "descendants": lambda name: best.descendants(name),
        "separated": lambda pair: causal.d_separated(pair[0], pair[1], given),
        "adjust": lambda pair: causal.adjustment_sets(pair[0], pair[1], unmeasured),
    }
    answers = {question: calls[question](names) for question, names in asked.items()}
    if isinstance(causal, islands.Network):
        warn_of_open_directions(causal, asked)
    if as_json:
        print_json(answers)
        return
    for question, answer in answers.items():
        if question == "separated":
            lines = ["yes" if answer else "no"]
        else:
            lines = list(map(named_set, (answer or [None]) if question == "adjust" else [answer]))
        for line in lines:
            click.echo(f"{question:12} {line}")


COMMANDS = (effect, check, graph)
