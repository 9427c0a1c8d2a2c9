"""A paragraph for a paper's methods, made from what each step of the run recorded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from islands.causal.answer import MOST_IN_A_SENTENCE, Effect, figures_for_a_paper, headline
from islands.errors import counted
from islands.preparation.shapes import in_words
from islands.result.contents import Contents, handling_of
from islands.result.references import REFERENCES
from islands.settings.aims import very_wide
from islands.settings.search import ScoreSettings
from islands.storage.migrations import current_config
from islands.tables import Variable
from islands.tables.handling import Handling, rows_kept
from islands.tables.lags import CLOCK
from scoring.scores import MIXED

_MOST_NAMED = 40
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
    "convergence": "until its gains had become small",
    "generations": "as was set beforehand",
    "time_limit": "until its time limit",
    "optima": "until it had listed the set number of local optima",
}
Config = dict[str, Any]


class Methods(NamedTuple):
    text: str
    references: list[str]


def describe_methods(result: Contents, effects: Iterable[Effect] = ()) -> Methods:
    """Each effect has a paragraph of its own."""
    config = ScoreSettings().model_dump() | current_config(result.config)
    parts = _table, _gaps, _rows, _search, _constraints, _parameters, _further
    text = " ".join(sentence for part in parts for sentence in part(result, config))
    text = "\n\n".join([text, *map(_effect, effects)])
    cited = re.findall(r"[(;] ?(?:after )?([^();]+? \d{4})(?=[);])", text)
    return Methods(text, sorted({REFERENCES[each] for each in cited if each in REFERENCES}))


def _table(result: Contents, config: Config) -> Iterator[str]:
    own = [variable for variable in result.network.blend.variables if not variable.is_given]
    program, handling = f"bn-islands {result.version or ''}".strip(), handling_of(result)
    yield (
        f"A Bayesian network was learned from {counted(result.rows, 'row')} of "
        f"{counted(len(own), 'variable')}, with {program} and the random seed {result.seed}."
    )
    yield from _sampling(handling, any(not variable.measured for variable in own))
    if left_out := [*config["drop"], *handling.left_out]:
        yield f"We left out {_named(left_out, 'column')}."
    kinds = defaultdict[str, list[Any]](list)
    for variable in own:
        kinds[_kind(variable)].append(variable.name)
    treated = [f"{_named(some)} as {kind}" for kind, some in kinds.items()]
    yield f"We treated {_joined(treated, '; ')}."


def _sampling(handling: Handling, has_labels: bool) -> Iterator[str]:
    if handling.totalled:
        user = "The regressions of the score" if has_labels else "The score"
        yield (
            f"{user} used the {handling.totalled:,} complete rows of the table's "
            f"{handling.sampled_from:,}, and all else a random sample of {rows_kept(handling):,}."
        )
    elif handling.rows < handling.sampled_from:
        yield (
            f"We began with a random sample of {handling.rows:,} of the table's "
            f"{handling.sampled_from:,} rows."
        )


def _kind(variable: Variable) -> str:
    words = in_words(variable)
    if words == "ranges":
        return f"{len(variable.cuts) + 1} ranges"
    words = words.replace("labels", "categorical").replace("ordered scale", "ordinal")
    words = re.sub("^measurement", "continuous", words).replace(", in its own units", "")
    words = re.sub("^(count|proportion)", r"\1s", words)
    return words.replace("on ranks", "in normal scores of ranks").replace("curved", "with curves")


def _gaps(result: Contents, config: Config) -> Iterator[str]:
    handling = handling_of(result)
    if config["na"]:
        yield f"We read {_named(list(map(repr, config['na'])), 'code')} as missing."
    if handling.empty:
        yield f"We left out {counted(handling.empty, 'row')} with no value at all."
    gaps = counted(handling.gaps, "missing value")
    if handling.rows < handling.sampled_from:
        gaps = f"the sample's {gaps}"
    if handling.missing == "drop" and handling.rows_with_gaps:
        yield f"We left out {counted(handling.rows_with_gaps, 'row')} with a missing value."
    elif handling.missing == "state" and handling.gaps:
        yield f"We treated {gaps} as a category of their own."
    elif handling.gaps:
        yield (
            f"We assumed {gaps} to be missing at random, and filled them in by structural "
            "expectation maximisation (Friedman 1998)."
        )
    if handling.thinning > 1:
        yield f"For that, all counts were divided by {handling.thinning:,.1f}."
    own = (variable for variable in result.network.blend.variables if not variable.is_given)
    if handling.missing != "state" and (some := [v.name for v in own if v.gap_is_state]):
        yield f"Having been skipped was a category of its own for {_named(some)}."


def _rows(result: Contents, config: Config) -> Iterator[str]:
    handling, variables = handling_of(result), result.network.blend.variables
    if config.get("counts"):
        yield f"The column {config['counts']} gave how often each row occurred."
    if handling.design_effect:
        yield "Rows were weighted, and counted by their effective number (Kish 1965)."
        yield "No strata or sampling units were allowed for."
    if result.intervened:
        forced = _named([name for group in result.intervened for name in group])
        yield f"Where {forced} had been set by experiment, the row did not count for that variable."
    lags = max(variable.lag for variable in variables)
    if handling.subject:
        yield from _subjects(handling, bool(lags))
    if fixed := [variable.name for variable in variables if variable.role == "fixed"]:
        yield f"We counted {_named(fixed)} once for each subject."
    if timed := [v.name for v in variables if not v.role and CLOCK in v.leans_on]:
        yield f"Trends or seasons were allowed for in {_named(timed)}."
    order = f"ordered by {handling.time}" if handling.time else "in the order of the rows"
    if lags:
        yield f"The network was dynamic, {order}, with lags of up to {counted(lags, 'step')}."
    if handling.with_past:
        yield f"Of {rows_kept(handling):,} rows, {handling.with_past:,} had so long a past."
    if handling.detrended:
        yield f"Trends and autocorrelation, {order}, were filtered out before the search."
    if handling.barred:
        yield (
            f"We allowed no arc in {counted(handling.barred, 'pair')} of variables, whose tie "
            "could be explained by their drifting with the order of the rows."
        )
    yield from handling.remarks


def _subjects(handling: Handling, has_lags: bool) -> Iterator[str]:
    number = f" There were {counted(handling.subjects, 'subject')}." if handling.subjects else ""
    yield f"Rows with the same {handling.subject} were taken as one subject's.{number}"
    if handling.fixed_effects:
        yield (
            "Each subject's own level was removed, so that arcs between changing variables are "
            "within subjects."
        )
    elif handling.subjects:
        alike = "" if has_lags else ", and a subject's rows counted for less as they were alike"
        yield f"No subject's own level was removed{alike}."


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
    rough = [variable.name for variable in variables if variable.blur and not variable.is_given]
    if rough and config["score"] == MIXED and not very_wide(len(variables)):
        yield (
            f"Because of ties, ranks or curves, the score saw {_named(rough)} only roughly, so it "
            "could charge more for an arc between two of their correlates."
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
        if result.agreeing:
            until = f"until {result.agreeing} of them had separately reached the best score"
        yield f"{search}, which ran for {steps}{where}, {until}."
        if result.trace and result.best_generation:
            yield f"Its best graph was found in generation {result.best_generation:,}."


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
        yield "We required no arc, and forbade none."


def _parameters(result: Contents, config: Config) -> Iterator[str]:
    fitted, smoothing = result.network.distribution, config["smoothing"]
    pairs = zip(fitted.variables, fitted.conditionals, strict=True)
    own = {variable.name: conditional for variable, conditional in pairs if not variable.is_given}
    if smoothing == "auto":
        tables = "probability tables that were shrunk toward simpler ones"
    else:
        tables = f"probability tables with {smoothing:g} added to each count"
    ways = {
        tables: any(each.table is not None for each in own.values()),
        "linear regressions": any(each.sd for each in own.values()),
        "logistic regressions": any(each.table is None and not each.sd for each in own.values()),
    }
    used = [way for way, is_used in ways.items() if is_used]
    yield f"The network has {counted(len(result.arcs), 'arc')}, fitted with {_joined(used)}."
    if curved := [name for name, each in own.items() if each.curves]:
        yield f"Curves or products of the parents were added for {_named(curved)}."


def _further(result: Contents, config: Config) -> Iterator[str]:
    if result.pag:
        yield (
            "To allow for unmeasured common causes, a second search by score ranged over ancestral "
            "graphs (Richardson and Spirtes 2002), and its answer is given as a partial ancestral "
            "graph (Zhang 2008)."
        )
    if sure := result.confidence:
        resamples = counted(sure.resamples, "bootstrap resample")
        yield (
            f"The strength of an arc is the share of {resamples} whose networks joined its two "
            "variables, in either direction (Friedman, Goldszmidt and Wyner 1999)."
        )
        if sure.quick:
            yield (
                "Those networks were found from the best graph without refitting, by resampling "
                "the rows' log-likelihoods (after Minh, Nguyen and von Haeseler 2013)."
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


def _effect(found: Effect) -> str:
    asked = f"We asked for {found.question[0].lower()}{found.question[1:]}"
    if found.effect is None:
        return f"{asked} The graph gives no way to estimate it."
    if not found.method:
        return f"{asked} The network puts it at {headline(found)}."
    estimated = f"We estimated {found.method[0].lower()}{found.method[1:]}"
    doubt = "" if found.identified else " The rows and our assumptions do not settle it."
    if len(adjusted := found.adjustment_set or []) > MOST_IN_A_SENTENCE:
        estimated += f" In full, we adjusted for {_joined(list(map(str, adjusted)))}."
    further = "".join(f" {key.capitalize()}: {x}." for key, x in figures_for_a_paper(found).items())
    return f"{asked} {estimated} {found.basis} The estimate was {headline(found)}.{further}{doubt}"


def _named(names: Sequence[object], what: str = "variable") -> str:
    return (
        _joined(list(map(str, names))) if len(names) <= _MOST_NAMED else counted(len(names), what)
    )


def _joined(parts: Sequence[str], between: str = ", ") -> str:
    last = " and " if between == ", " else f"{between}and "
    return last.join(filter(None, [between.join(parts[:-1]), *parts[-1:]]))
