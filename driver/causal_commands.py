"""The commands about causes and paths: effect and graph."""

from typing import Any

import click

import islands
from driver import flags
from driver.display import print_json
from driver.network_commands import network
from driver.query_command import assignments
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
@flags.level
@flags.seed
@flags.as_json
def effect(source: str, target: str, as_json: bool, **asked: Any) -> None:
    """Estimate how forcing one variable would change another.

    The effect is a difference of probabilities, or of means. A result that was learned with
    --bootstrap also gives an interval, and the share of its networks that have a causal path.
    """
    from islands.effects import loaded

    model = loaded(source)
    name, state = target, None
    if "=" in target and target not in map(str, model.variables):
        [(name, state)] = assignments((target,), model.variables).items()
    found = islands.effect(model, target=name, state=state, **asked)
    if as_json:
        print_json(found._asdict() | {"notes": list(map(with_flags, found.notes))})
        return
    lines = {"effect": f"{found.effect:+.4g}"}
    if found.low is not None:
        lines[f"{100 * found.level:g}% interval"] = f"{found.low:+.4g} to {found.high:+.4g}"
    if found.direction_range:
        lines["by direction"] = "{:+.4g} to {:+.4g}".format(*found.direction_range)
    share = f"in {found.path_share:.0%} of {found.networks:,} networks"
    lines["causal path"] = share if found.networks > 1 else "yes" if found.path_share else "no"
    lines["adjust for"] = _named(found.adjustment_set)
    for label, text in lines.items():
        click.echo(f"{label:14} {text}")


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
    """
    asked = {question: names for question, names in asked.items() if names is not None}
    if not asked or (given and "separated" not in asked) or (unmeasured and "adjust" not in asked):
        raise click.UsageError(
            "Give --blanket, --ancestors, --descendants, --separated (with any --given) or "
            "--adjust (with any --unmeasured)."
        )
    from islands.networks.loading import load_best

    model = load_best(network)
    best = model.members[0] if isinstance(model, islands.Ensemble) else model
    calls: dict[str, Any] = {
        "blanket": best.markov_blanket,
        "ancestors": best.ancestors,
        "descendants": best.descendants,
        "separated": lambda pair: best.d_separated(pair[0], pair[1], given),
        "adjust": lambda pair: best.adjustment_sets(pair[0], pair[1], unmeasured),
    }
    answers = {question: calls[question](names) for question, names in asked.items()}
    if as_json:
        print_json(answers)
        return
    for question, answer in answers.items():
        if question == "separated":
            lines = ["yes" if answer else "no"]
        else:
            lines = list(map(_named, (answer or [None]) if question == "adjust" else [answer]))
        for line in lines:
            click.echo(f"{question:12} {line}")


def _named(names: list[Any] | None) -> str:
    return "no set will do" if names is None else listed(names, len(names)) or "nothing"


COMMANDS = (effect, graph)
