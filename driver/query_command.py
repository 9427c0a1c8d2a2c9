"""The command that asks a network about one case, and how evidence is typed."""

import math
import re
from typing import TYPE_CHECKING, Any

import click

import islands
from driver import flags
from driver.display import print_json, printable
from islands.errors import InputError

if TYPE_CHECKING:
    from islands.networks.posteriors import JointState, Posterior


@click.command()
@flags.path("network")
@flags.option(
    "--target X", "A variable to ask about. Repeatable. [every variable]", "targets", multiple=True
)
@flags.option(
    "--evidence A=a",
    "Variable A was seen to have the state or number a. Write 'A=a|b' for one of several "
    "states, and A=40..60, A=40.. or A=..60 for a range of numbers. Repeatable.",
    multiple=True,
)
@flags.option(
    "--likelihood A=a:0.8,b:0.2",
    "Uncertain evidence: how likely each state of A would make what you saw. Repeatable.",
    multiple=True,
)
@flags.option("--joint", "Print the probability of each combination of the targets' states.")
@flags.option("--most-probable", "Print only the likeliest such combination.")
@flags.do
@flags.level
@flags.seed
@flags.as_json
def query(
    network: str,
    targets: tuple[str, ...],
    evidence: tuple[str, ...],
    likelihood: tuple[str, ...],
    joint: bool,
    most_probable: bool,
    do: tuple[str, ...],
    level: Any,
    seed: Any,
    as_json: bool,
) -> None:
    """Print each state's probability, given the evidence.

    A continuous variable gets its mean, its standard deviation (sd) and quantiles instead. If
    NETWORK is the bootstrap.json of a result, each figure has an interval.
    """
    from islands.networks.evidence import with_likelihoods

    if joint and most_probable:
        raise InputError("Give either --joint or --most-probable.")
    model = islands.load(network)
    model = model.do(assignments(do, model.variables))
    states = {str(name): some for name, some in model.states.items()}
    uncertain = {n: _likelihoods(t) for n, t in assignments(likelihood, model.variables).items()}
    observed = with_likelihoods(typed_evidence(evidence, model), uncertain)
    if most_probable:
        _print_likeliest(model.most_probable(targets or None, observed, seed=seed), as_json)
    elif joint:
        names = targets or tuple(states)
        _print_joint(names, model.joint(names, observed, level=level, seed=seed), as_json)
    else:
        posteriors = model.marginals(targets or None, observed, level=level, seed=seed)
        times = {str(v.name): v.time for v in model.blend.variables if v.continuous and v.time}
        if as_json:
            print_json(_marginals_as_json(posteriors, times))
        for name, posterior in () if as_json else posteriors.items():
            _print_posterior(
                printable(name), posterior, not states[str(name)], times.get(str(name), "")
            )


def assignments(texts: tuple[str, ...], variables: list[Any]) -> dict[str, str]:
    """Names and states may hold `=` themselves, as in age=<=40."""
    known, values = set(map(str, variables)), dict[str, str]()
    for text in texts:
        splits = [(text[:i].strip(), text[i + 1 :]) for i, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(f"Write {text!r} as VARIABLE=STATE.")
        name, value = next((split for split in splits if split[0] in known), splits[0])
        if values.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given both {values[name]!r} and {value!r}.")
    return values


def typed_evidence(texts: tuple[str, ...], model: Any) -> dict[str, Any]:
    states = {str(name): some for name, some in model.states.items()}
    typed = assignments(texts, model.variables)
    return {name: _evidence(text, states.get(name, [])) for name, text in typed.items()}


def _likelihoods(text: str) -> dict[str, str]:
    """A state may hold commas and colons itself, as the name of a bin does."""
    pair = r"(.+?):\s*([-+\d.eE]+)\s*(?:,|$)"
    if not text or re.sub(pair, "", text):
        raise InputError(f"Write the likelihoods {text!r} as STATE:NUMBER,STATE:NUMBER.")
    return {state.strip(): number for state, number in re.findall(pair, text)}


def _evidence(text: str, states: list[Any]) -> Any:
    """A state's own name wins, whatever signs it holds."""
    from islands.dates import as_days
    from islands.tables.cells.numbers import to_number

    if text.strip() in map(str, states):
        return text
    if "|" in text:
        return text.split("|")
    low, dots, high = map(str.strip, text.partition(".."))
    ends = to_number(as_days(low or "-inf")), to_number(as_days(high or "inf"))
    if dots and (low or high) and "..." not in text and ends[0] is not None and ends[1] is not None:
        return islands.Range(ends[0], ends[1])
    return text


def _marginals_as_json(posteriors: "dict[Any, Posterior]", times: dict[str, str]) -> dict[Any, Any]:
    sampled = [name for name, posterior in posteriors.items() if not posterior.exact]
    answers = {name: {str(s): p for s, p in own.items()} for name, own in posteriors.items()}
    ranged = {name: own.intervals for name, own in posteriors.items() if own.intervals}
    intervals = {name: {str(s): ends for s, ends in own.items()} for name, own in ranged.items()}
    dated = (
        (name, own, times[str(name)]) for name, own in posteriors.items() if str(name) in times
    )
    dates = {
        name: {key: _as_time(key, own[key], own, kind) for key in own} for name, own, kind in dated
    }
    besides: dict[str, Any] = {}
    for key, value in {"approximate": sampled, "intervals": intervals, "as_dates": dates}.items():
        while key in answers:  # a variable has that name
            key = f"_{key}"
        besides |= {key: value} if value else {}
    return besides | answers


def _print_posterior(
    title: str, posterior: "Posterior", continuous: bool = False, time: str = ""
) -> None:
    click.echo(title + ("" if posterior.exact else " (approximate)"))
    form = f".{_digits(posterior)}g" if continuous else ".4f"
    for state, figure in posterior.items():
        figures = figure, *(posterior.intervals[state] if posterior.intervals else ())
        text, *ends = (
            _as_time(state, x, posterior, time) if time else format(x, form) for x in figures
        )
        text += " ({} to {})".format(*ends) if ends else ""
        shown = ", ".join(map(printable, state if isinstance(state, tuple) else [state]))
        click.echo(f"  {shown:6}  {text}" if continuous else f"  {text}  {shown}")


def _print_joint(names: tuple[str, ...], posterior: "Posterior", as_json: bool) -> None:
    if not as_json:
        _print_posterior(", ".join(map(printable, names)), posterior)
        return
    rows = [
        {"states": states, "probability": chance}
        | ({"interval": posterior.intervals[states]} if posterior.intervals else {})
        for states, chance in posterior.items()
    ]
    print_json({"targets": names, "exact": posterior.exact, "joint": rows})


def _print_likeliest(found: "JointState", as_json: bool) -> None:
    if as_json:
        print_json({"states": found} | vars(found))
        return
    for name, state in found.items():
        click.echo(f"{printable(name)} = {printable(state)}")
    tiny = f"exp({found.log_probability:.1f})"
    chance = f"{found.probability:.4g}" if found.probability else tiny
    click.echo(f"Probability {chance}" + ("" if found.exact else " (approximate)"))


def _as_time(key: str, figure: float, posterior: dict[Any, float], kind: str) -> str:
    """To the day, unless the spread is so small that the hour matters."""
    from islands.tables.cells.times import written

    if key == "sd":
        return f"{figure:.3g} {'days' if kind == 'dates' else 'hours'}"
    steps = 60 if kind != "dates" else 1 if posterior["sd"] > 2 else 24 * 60
    return written(round(figure * steps) / steps, kind)


def _digits(posterior: dict[Any, float]) -> int:
    """Enough to show the spread, however far from 0 the mean is."""
    ratio = abs(posterior["mean"]) / posterior["sd"] if posterior["sd"] else 1e9
    return 4 + int(math.log10(max(ratio, 1)))
