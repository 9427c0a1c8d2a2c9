"""A paragraph for a paper's methods. Each sentence is made from what the result holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from islands.errors import counted
from islands.preparation.rows.order import IN_SOME_ORDER
from islands.preparation.shapes import in_words
from islands.result.contents import Contents, is_weighted
from islands.result.references import REFERENCES
from islands.settings.search import ScoreSettings
from islands.storage.migrations import current_config
from islands.tables import Variable
from islands.tables.lags import CLOCK
from scoring.scores import MIXED

_MOST_NAMED = 8
_SCORES = {
    "bic": "the Bayesian information criterion (Schwarz 1978)",
    "aic": "Akaike's information criterion (Akaike 1974)",
    "bdeu": "the BDeu score (Heckerman, Geiger and Chickering 1995)",
    "k2": "the K2 score (Cooper and Herskovits 1992)",
    "dirichlet": "the marginal likelihood under a Dirichlet prior of 10 in each cell",
    MIXED: "a conditional Gaussian model (Olkin and Tate 1961), in which the categorical "
    "variables have their marginal likelihood, averaged over four Dirichlet priors, and the "
    "numeric ones a penalised regression on them",
    "adaptive": "the marginal likelihood, averaged for each variable over four Dirichlet priors "
    "(after Heckerman, Geiger and Chickering 1995)",
    "bge": "the BGe score (Kuipers, Moffa and Heckerman 2014)",
}
_SEARCHES = {
    "memetic": "an evolutionary search with local refinement "
    "(after Brouard, Delaplace and Cardot 2008)",
    "ga": "a genetic algorithm (Brouard, Delaplace and Cardot 2008)",
    "speciated": "a speciated genetic algorithm (Kim, Yoo and Cho 2005)",
    "mwst": "a maximum-weight spanning tree (Chow and Liu 1968)",
    "k2": "the K2 algorithm (Cooper and Herskovits 1992)",
    "gs": "greedy hill climbing",
    "ges": "greedy equivalence search (Chickering 2002)",
}
_STOPS = {
    "convergence": "until its scores had stopped improving",
    "generations": "as was set beforehand",
    "time_limit": "until its time limit",
    "optima": "until it had listed the set number of local optima",
}
_GAPS = {
    "drop": "Rows with a missing value were left out.",
    "state": "Missing values were treated as a category of their own.",
}
Config = dict[str, Any]


class Methods(NamedTuple):
    text: str
    references: list[str]


def describe_methods(result: Contents) -> Methods:
    config = ScoreSettings().model_dump() | current_config(result.config)
    parts = _table, _rows, _search, _constraints, _parameters, _further
    text = " ".join(sentence for part in parts for sentence in part(result, config))
    cited = re.findall(r"[(;] ?(?:after )?([^();]+? \d{4})(?=[);])", text)
    return Methods(text, sorted({REFERENCES[each] for each in cited if each in REFERENCES}))


def _table(result: Contents, config: Config) -> Iterator[str]:
    own = [variable for variable in result.network.blend.variables if not variable.is_given]
    program = f"bn-islands {result.version or ''}".strip()
    yield (
        f"A Bayesian network was learned from {counted(result.rows, 'row')} of "
        f"{counted(len(own), 'variable')}, with {program} and the random seed {result.seed}."
    )
    accounted = {None, *result.variables, *(config.get(role) for role in ("subject", "time"))}
    accounted |= {part for variable in own for part in variable.parts}
    noted = (note.column for note in result.notes if note.column not in accounted)
    if left_out := list(dict.fromkeys([*config["drop"], *noted])):
        yield f"We left out {_named(left_out, 'column')}."
    kinds = defaultdict[str, list[Any]](list)
    for variable in own:
        kinds[_kind(variable)].append(variable.name)
    treated = [f"{_named(some)} as {kind}" for kind, some in kinds.items()]
    yield f"We treated {_joined(treated, '; ')}."


def _kind(variable: Variable) -> str:
    words = in_words(variable)
    if words == "ranges":
        return f"{len(variable.cuts) + 1} ranges"
    words = words.replace("labels", "categorical").replace("ordered scale", "ordinal")
    words = re.sub("^measurement", "continuous", words).replace(", in its own units", "")
    words = re.sub("^(count|proportion)", r"\1s", words)
    return words.replace("on ranks", "in normal scores of ranks").replace("curved", "with curves")


def _rows(result: Contents, config: Config) -> Iterator[str]:
    if config["na"]:
        yield f"We read {_named(list(map(repr, config['na'])), 'code')} as missing."
    if gaps := sum(tally.gaps for tally in result.tallies):
        yield (
            f"We assumed {counted(gaps, 'missing value')} to be missing at random, and filled them "
            "in by structural expectation maximisation (Friedman 1998)."
        )
    elif config["missing"] in _GAPS:
        yield _GAPS[config["missing"]]
    variables = result.network.blend.variables
    if config["missing"] != "state" and (some := [v.name for v in variables if v.gap_is_state]):
        yield f"Having been skipped was a category of its own for {_named(some)}."
    if config.get("counts"):
        yield f"The column {config['counts']} gave how often each row occurred."
    if is_weighted(result):
        yield "Rows were weighted, and counted by their effective number (Kish 1965)."
    if result.intervened:
        forced = _named([name for group in result.intervened for name in group])
        yield f"Where {forced} had been set by experiment, the row did not count for that variable."
    if config.get("subject"):
        yield (
            f"Rows with the same {config['subject']} were taken as one subject's, and any level of "
            "its own was removed, so that arcs between changing variables are within subjects."
        )
    if fixed := [variable.name for variable in variables if variable.role == "fixed"]:
        yield f"We counted {_named(fixed)} once for each subject."
    if timed := [v.name for v in variables if not v.role and CLOCK in v.leans_on]:
        yield f"Trends or seasons were allowed for in {_named(timed)}."
    if lags := max(variable.lag for variable in variables):
        order = f"ordered by {config['time']}" if config.get("time") else "in the order of the rows"
        yield f"The network was dynamic, {order}, with lags of up to {counted(lags, 'step')}."
    elif config.get("lags") == 0:
        yield "Trends and the likeness of neighbouring rows were filtered out before the search."
    elif any(note.text.startswith(IN_SOME_ORDER) for note in result.notes):
        yield (
            "Variables that drifted with the order of the rows were joined only if that drift "
            "could not explain their tie."
        )
    yield from (note.text.partition(" `")[0] for note in result.notes if _is_on_sampling(note.text))


def _is_on_sampling(text: str) -> bool:
    return "`max_rows=`" in text


def _search(result: Contents, config: Config) -> Iterator[str]:
    if result.method == "pc":
        yield (
            "The graph was found by the PC algorithm (Spirtes, Glymour and Scheines 2000), with "
            f"tests at the level {config['alpha']:g}."
        )
        return
    score, price = _SCORES[config["score"]], config.get("arc_penalty")
    terms = [f"a prior sample size of {config['sample_size']:g}"] * (
        config["score"] in ("bdeu", "bge")
    )
    terms += [f"its penalty multiplied by {config['penalty']:g}"] * (config["penalty"] != 1)
    if config["score"] == MIXED and price == "auto":
        terms.append("a further cost for each arc that grows with the number of variables")
    elif price:
        amount = "the logarithm of the number of variables" if price == "auto" else f"{price:g}"
        terms.append(f"a further cost for each arc of {amount}")
    yield f"Graphs were scored by {score}{f', with {_joined(terms)}' if terms else ''}."
    variables = result.network.blend.variables
    has_labels = any(not v.measured and len(v.states) > 1 for v in variables)
    if has_labels and any(v.measured for v in variables):
        yield (
            "In regressions, categorical variables counted as indicators (Andrews, Ramsey and "
            "Cooper 2019)."
        )
    search = f"The graph was sought by {_SEARCHES[result.method.partition('-')[0]]}"
    if result.proven:
        yield (
            "The graph with the highest score was found exactly, by dynamic programming (Silander "
            "and Myllymäki 2006)."
        )
    elif result.stop_reason == "completed":
        yield f"{search}."
    else:
        steps = counted(result.generations, "generation" if result.trace else "step")
        where = f" on {counted(config['islands'], 'island')}" if result.trace else ""
        until = _STOPS.get(result.stop_reason, "until it was interrupted")
        yield f"{search}, which ran for {steps}{where}, {until}."


def _constraints(result: Contents, config: Config) -> Iterator[str]:
    if config["tiers"]:
        tiers = "; then ".join(map(_named, config["tiers"]))
        yield f"No arc could point backward in this order: {tiers}."
    for name, verb in ("require", "required"), ("forbid", "forbade"):
        if config[name]:
            yield f"We {verb} {_named([f'{a} → {b}' for a, b in config[name]], 'arc')}."
    if config["max_parents"] is not None:
        yield f"A variable could have at most {counted(config['max_parents'], 'parent')}."
    if config["start"]:
        yield f"The search began from a given graph of {counted(len(config['start']), 'arc')}."
    if roots := config.get("roots"):
        yield f"We assumed that no other variable causes {_named(roots)}."
    if not (config["tiers"] or config["require"] or config["forbid"] or roots):
        yield "No arc was required or forbidden."


def _parameters(result: Contents, config: Config) -> Iterator[str]:
    pairs = zip(
        result.network.blend.variables, result.network.distribution.conditionals, strict=True
    )
    tabled, smoothing = (
        {own.table is not None for v, own in pairs if not v.is_given},
        config["smoothing"],
    )
    if smoothing == "auto":
        tables = "probability tables that were shrunk toward simpler ones"
    else:
        tables = f"probability tables with {smoothing:g} added to each count"
    ways = [tables] * (True in tabled) + ["regressions on the parents"] * (False in tabled)
    yield f"The network has {counted(len(result.arcs), 'arc')}, fitted with {_joined(ways)}."


def _further(result: Contents, config: Config) -> Iterator[str]:
    if result.pag:
        yield (
            "To allow for unmeasured common causes, a second search by score ranged over ancestral "
            "graphs (Richardson and Spirtes 2002), and its answer is given as a partial ancestral "
            "graph (Zhang 2008)."
        )
    if sure := result.confidence:
        yield (
            f"The strength of an arc is its share among the networks of "
            f"{counted(sure.resamples, 'bootstrap resample')} "
            "(Friedman, Goldszmidt and Wyner 1999)."
        )
        if sure.quick:
            yield (
                "Those were found from the best graph without refitting, by resampling the rows' "
                "log-likelihoods (after Minh, Nguyen and von Haeseler 2013)."
            )
        if sure.verdicts:
            yield (
                "A direction that no assumption fixed was called stable if most of the "
                "resamples' equivalence classes had it, and nearby variables were more closely "
                "associated with the child than with the parent, allowing for their numbers of "
                "edges."
            )
    if result.ensemble:
        how = "tuned on held-out rows" if config["aim"] == "prediction" else "chosen to differ"
        yield f"Predictions average {counted(len(result.ensemble.members), 'network')}, {how}."


def _named(names: Sequence[object], what: str = "variable") -> str:
    return (
        _joined(list(map(str, names))) if len(names) <= _MOST_NAMED else counted(len(names), what)
    )


def _joined(parts: Sequence[str], between: str = ", ") -> str:
    last = " and " if between == ", " else f"{between}and "
    return last.join(filter(None, [between.join(parts[:-1]), *parts[-1:]]))
