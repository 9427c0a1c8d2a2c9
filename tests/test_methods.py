"""Each sentence of the methods paragraph is compared with the table and the result.

A sentence that no check knows fails the test, so a new claim cannot go unchecked.
"""

import json
import re
import shlex
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import islands
from islands.causal.answer import as_plain
from islands.result.contents import origin_of
from islands.result.methods import describe_methods
from scripts.synthetic import confounded_sample
from tests.support import ALARM, INPUTS, ROOT, VISITS, blanked, tall_frame

CHECKS = {}


class Study(NamedTuple):
    rows: pd.DataFrame  # with its gaps as NaN, and each row as often as it occurred
    given: dict
    result: islands.Result

    @property
    def variables(self):
        return {v.name: v for v in self.result.network.blend.variables if not v.is_given}

    @property
    def cells(self):
        return self.rows[list(self.variables)]

    @property
    def structure(self):
        return origin_of(self.result).table.structure

    @property
    def held(self):
        """The share of the rows that a tall table's sample has."""
        return self.result.handling.rows / len(self.rows)


def checks(pattern):
    return lambda check: CHECKS.setdefault(re.compile(pattern), check)


def number(text):
    return int(text.replace(",", ""))


def names(text):
    return sorted(re.split(", | and ", text))


@checks(r".+ learned from (.+) rows of (.+) variables, with (.+) and the random seed (.+)")
def _(study, rows, variables, program, seed):
    expected = len(study.cells.dropna(how="any" if study.given.get("missing") == "drop" else "all"))
    assert number(rows) == study.result.rows
    assert number(rows) == expected or {"max_rows", "time"} & study.given.keys()
    assert number(variables) == len(study.variables)
    assert (program, int(seed)) == (f"bn-islands {islands.__version__}", study.given.get("seed", 0))


@checks(r".+ used the (.+) complete rows of the table's (.+), and all else a random sample of (.+)")
def _(study, complete, rows, sample):
    assert (number(complete), number(rows)) == (len(study.rows.dropna()), len(study.rows))
    tally = study.result.tallies[0]
    assert number(sample) == sum(tally.seen) + tally.gaps < len(study.rows)


@checks(r"We began with a random sample of (.+) of the table's (.+) rows")
def _(study, sample, rows):
    assert (number(sample), number(rows)) == (study.result.rows, len(study.rows))


@checks(r"We left out (\d+) rows? with (no value at all|a missing value)")
def _(study, rows, why):
    gaps = study.cells.isna()
    empty = gaps.all(axis=1).sum()
    assert int(rows) == (empty if why.startswith("no") else gaps.any(axis=1).sum() - empty)


@checks(r"We left out (\D+)")
def _(study, columns):
    roles = {study.result.config.get(role) for role in ("subject", "time", "weights", "intervened")}
    assert names(columns) == sorted({*study.rows} - {*study.variables} - roles)


@checks(r"We treated (\d+) missing values as a category of their own")
def _(study, gaps):
    assert int(gaps) == study.cells.isna().to_numpy().sum()
    assert any("(missing)" in variable.states for variable in study.variables.values())


@checks(r"We treated (.+)")
def _(study, text):
    kinds = [part.removeprefix("and ").split(" as ", 1) for part in text.split("; ")]
    kind_of = {name: kind for some, kind in kinds for name in names(some)}
    assert kind_of.keys() == study.variables.keys()
    for name, kind in kind_of.items():
        variable, values = study.variables[name], study.rows[name].dropna()
        assert bool(variable.states) == bool(re.match(r"categorical|ordinal|\d+ ranges", kind))
        assert variable.ordered == kind.startswith("ordinal")
        assert bool(variable.curves) == ("with curves" in kind)
        assert "ranks" not in kind or variable.ranked
        assert not kind.endswith("ranges") or kind == f"{len(variable.states)} ranges"
        assert not kind.startswith("counts") or (values % 1 == 0).all()
        for pile in re.findall(r"many (?:zeros|values at (\d+))", kind):
            assert (values == float(pile or 0)).mean() >= 0.05


@checks(r"We read (.+) as missing")
def _(study, codes):
    assert names(codes) == sorted(map(repr, study.given["na"]))


@checks(r"We assumed (the sample's )?(.+) missing values to be missing at random, and filled .+")
def _(study, of_sample, gaps):
    in_all = study.cells.dropna(how="all").isna().to_numpy().sum()
    assert bool(of_sample) == ("max_rows" in study.given)
    if of_sample:
        assert number(gaps) == sum(tally.gaps for tally in study.result.tallies)
        assert number(gaps) == pytest.approx(study.held * in_all, rel=0.5)
    else:
        assert number(gaps) == in_all


@checks(r"The column (.+) gave how often each row occurred")
def _(study, column):
    assert column == study.given["counts"]


@checks(r"Rows were weighted, .+|No strata or sampling units were allowed for")
def _(study):
    assert study.given["weights"]


@checks(r"Where (.+) had been set by experiment, .+")
def _(study, forced):
    assert names(forced) == sorted(study.rows[study.given["intervened"]].dropna().unique())


@checks(r"Rows with the same (.+) were taken as one subject's")
def _(study, column):
    assert column == study.result.config["subject"]
    assert study.rows[column].duplicated().any()


@checks(r"There were (.+) subjects")
def _(study, count):
    assert number(count) == study.rows[study.result.config["subject"]].nunique()


@checks(r"(Each|No) subject's own level was removed.*")
def _(study, which):
    assert study.structure.levelled == (which == "Each")


@checks(r"We counted (.+) once for each subject")
def _(study, columns):
    by_subject = study.rows.groupby(study.result.config["subject"])
    for name in names(columns):
        assert by_subject[name].nunique().max() == 1


@checks(r"Trends or seasons were allowed for in (.+)")
def _(study, series):
    leaning = [name for name in study.variables if "[step]" in study.result.network.parents(name)]
    assert names(series) == sorted(leaning)


@checks(r"The network was dynamic, ordered by (.+), with lags of up to (\d+) steps?")
def _(study, time, lags):
    assert time == study.given["time"]
    assert int(lags) == max(map(int, re.findall(r"\[t-(\d+)", " ".join(study.result.variables))))


@checks(r"Of (.+) rows, (.+) had so long a past")
def _(study, rows, kept):
    subjects = study.rows[study.given["subject"]].nunique() if "subject" in study.given else 1
    assert number(rows) == len(study.rows)
    assert (
        number(kept) == study.result.rows == number(rows) - subjects * study.result.config["lags"]
    )


@checks(r"Trends and autocorrelation, ordered by (.+), were filtered out before the search")
def _(study, time):
    assert (time, 0) == (study.result.config["time"], study.result.config["lags"])
    assert study.structure.whitened is not None


@checks(r"We allowed no arc in (\d+) pairs? of variables, .+")
def _(study, pairs):
    barred = study.structure.spurious
    assert int(pairs) == len(barred)
    assert {*map(frozenset, barred)}.isdisjoint(map(frozenset, study.result.arcs))


@checks(r"Graphs were scored by (.+)")
def _(study, text):
    config = study.result.config
    sign = {
        "bic": "Bayesian information",
        "adaptive": "four Dirichlet",
        "mixed": "conditional Gauss",
    }
    assert (sign | {"bdeu": "BDeu", "dirichlet": "prior of 10"})[config["score"]] in text
    assert ("further cost" in text) == bool(config["arc_penalty"])
    assert ("multiplied by 2" in text) == (config["penalty"] == 2)


@checks(r"In regressions, categorical variables counted as indicators .+")
def _(study):
    assert {variable.measured for variable in study.variables.values()} == {True, False}


@checks(r"Because of ties, ranks or curves, the score saw (.+) only roughly, .+")
def _(study, rough):
    assert names(rough) == sorted(name for name, own in study.variables.items() if own.blur)


@checks(r"The graph with the highest score was found exactly, .+")
def _(study):
    assert study.result.proven


@checks(r"The graph was sought by .+, which ran for (.+) generations on (.+) islands?, (.+)")
def _(study, generations, count, until):
    result = study.result
    assert number(generations) == result.history[-1].generation
    assert number(count) == len({row.island for row in result.trace})
    assert until.startswith("as was set") == ("generations" in study.given)
    if "separately" in until:
        assert int(until.split()[1]) == result.agreeing >= 2


@checks(r"Its best graph was found in generation (.+)")
def _(study, generation):
    best = (row for row in study.result.history if row.best_score == study.result.score)
    assert number(generation) == next(best).generation


@checks(r"The graph was (?:sought by greedy equivalence search|found by the PC algorithm) (.+)")
def _(study, rest):
    assert study.given["method"] == ("pc" if "Spirtes" in rest else "ges")
    assert "Spirtes" not in rest or rest.endswith(f"level {study.given['alpha']}")


@checks(r"No arc could point backward in this order: (.+)")
def _(study, text):
    tier = {name: place for place, own in enumerate(text.split("; then ")) for name in names(own)}
    assert [*map(names, text.split("; then "))] == [*map(sorted, study.given["tiers"])]
    assert all(tier.get(a, 0) <= tier.get(b, 99) for a, b in study.result.arcs)


@checks(r"We required no arc, and forbade none")
def _(study):
    assert not {"require", "forbid", "tiers"} & study.given.keys()


@checks(r"We (required|forbade) (.+) → (.+)")
def _(study, verb, *arc):
    assert [arc] == study.given["require" if verb == "required" else "forbid"]
    assert (arc in study.result.arcs) == (verb == "required")


@checks(r"A variable could have at most (\d+) parents")
def _(study, most):
    assert int(most) == study.given["max_parents"]
    assert all(len(study.result.network.parents(name)) <= int(most) for name in study.variables)


@checks(r"We assumed that no other variable causes (.+)")
def _(study, roots):
    assert {child for _, child in study.result.arcs}.isdisjoint(names(roots))
    assert names(roots) == sorted(study.result.config["roots"])


@checks(r"The network has (\d+) arcs?, fitted with (.+)")
def _(study, arcs, ways):
    stored = [
        own for own in study.result.network.to_dict()["variables"] if own["name"] in study.variables
    ]
    assert int(arcs) == len(study.result.arcs)
    assert ("probability tables" in ways) == any("probabilities" in own for own in stored)
    assert ("linear regressions" in ways) == any("sd" in own for own in stored)
    assert ("logistic" in ways) == any({"sd", "probabilities"}.isdisjoint(own) for own in stored)


@checks(r"Curves or products of the parents were added for (.+)")
def _(study, curved):
    for name in names(curved):
        assert study.result.network.coefficients(name).index.map(str).str.contains(r"s\(|\*").any()


@checks(r"To allow for unmeasured common causes, .+")
def _(study):
    assert study.result.pag.edges


@checks(
    r"The strength of an arc is the share of (\d+) bootstrap resamples whose networks joined .+"
)
def _(study, count):
    graphs = [{*map(frozenset, arcs)} for arcs in study.result.resampled_arcs]
    assert int(count) == len(graphs)
    for *pair, strength, _ in study.result.confidence.strengths:
        assert strength == np.mean([frozenset(pair) in graph for graph in graphs])


@checks(r"Those networks were found from the best graph without refitting, .+")
def _(study):
    assert not {"resample_generations"} & study.given.keys()
    assert study.result.confidence.quick


@checks(r"A direction that no assumption fixed was called stable if most of the resamples.+")
def _(study):
    sure = study.result.confidence
    for own, verdict in zip(sure.strengths, sure.verdicts, strict=True):
        assert verdict != "stable" or own.direction > 0.5


@checks(r"Predictions average (\d+) networks?, (.+)")
def _(study, count, how):
    assert int(count) == len(study.result.ensemble.members)
    assert how.startswith("tuned") == (study.given.get("aim") == "prediction")


def asia(rows=400):
    return islands.load("asia").sample(rows).astype(str)


def survey():
    rows = pd.read_csv(ROOT / "examples/survey.csv", sep=";", decimal=",", skiprows=2)
    return rows.assign(smoker=rows.smoker.str.lower().str.strip())


def shapes():
    a, b, c = np.random.default_rng(0).normal(size=(3, 1500))
    own = {"years": (50 + 20 * a).round().clip(20, 80), "bent": a**2 + b / 2}
    return pd.DataFrame(own | {"pay": (a + c).clip(0), "scale": np.digitize(b, [-1, 0, 0.5, 1])})


def walks():
    return pd.DataFrame(np.random.default_rng(1).normal(size=(300, 3)).cumsum(0), columns=[*"abc"])


def grouped(rows, spread):
    rng = np.random.default_rng(0)
    person = np.arange(600) // rows
    x, y = rng.normal(size=(2, 600)) + spread * rng.normal(size=(2, 600))[:, person]
    return pd.DataFrame({"patient_id": person, "x": x, "y": x + y})


def experiment():
    rows = asia()
    return rows.assign(set_by=pd.Series(["smoke", "lung", None, None] * 100))


ORDER = {"tiers": [["age", "sex"], ["exercise"]], "na": ["refused"], "seed": 7}
KNOWN = {"require": [("smoke", "lung")], "forbid": [("lung", "either")], "max_parents": 2}
# Each kind of run has its table, its settings, and something that must be said of it.
RUNS = {
    "labels": (lambda: pd.read_csv(ALARM, dtype=str), {}, "separately reached"),
    "survey": (survey, ORDER | {"drop": ["cough"]}, "We left out cough and id"),
    "shapes": (shapes, {}, "many values at 20 and 80"),
    "curves": (shapes, {"require": [("years", "bent")]}, "Curves or products"),
    "bins": (shapes, {"aim": "score", "numbers": "bins", "penalty": 2}, "3 ranges"),
    "known": (asia, KNOWN | {"score": "bdeu"}, "We forbade"),
    "dropped": (lambda: blanked(asia(), 0.4), {"missing": "drop"}, "with a missing value"),
    "stated": (lambda: blanked(asia(), 0.1), {"missing": "state"}, "a category of their own"),
    "empty": (
        lambda: asia().reindex(range(-3, 400)).sample(frac=1, random_state=0),
        {},
        "3 rows with no value",
    ),
    "counted": (lambda: blanked(asia(), 0.1).assign(n=3), {"counts": "n"}, "1,200 rows"),
    "weighted": (lambda: asia().assign(w=[1, 5] * 200), {"weights": "w"}, "Kish L (1965)"),
    "experiment": (experiment, {"intervened": "set_by"}, "by experiment"),
    "tall": (lambda: blanked(tall_frame(), 0.001), {"max_rows": 40_000}, "the sample's"),
    "tall, gaps": (lambda: blanked(tall_frame(), 0.02), {"max_rows": 10_000}, "We began with"),
    "subjects": (lambda: grouped(10, 2), {}, "Each subject's own level"),
    "few repeats": (lambda: grouped(2, 0), {}, "No subject's own level"),
    "panel": (lambda: pd.read_csv(VISITS), {"subject": "patient", "time": "month"}, "dynamic"),
    "series": (lambda: walks().assign(day=range(300)), {"time": "day", "lags": 0}, "filtered"),
    "drifting": (walks, {}, "We allowed no arc"),
    "hidden": (lambda: confounded_sample(6, 2, 500, 0)[0], {"hidden_causes": True}, "ancestral"),
    "resampled": (asia, {"bootstrap": 3, "resample_generations": 5}, "3 bootstrap resamples"),
    "ensemble": (asia, {"method": "speciated", "generations": 20}, "chosen to differ"),
    "prediction": (lambda: asia(200), {"aim": "prediction", "ensemble": 2}, "held-out"),
    "ges": (asia, {"method": "ges"}, "Chickering DM (2002)"),
    "pc": (asia, {"method": "pc", "alpha": 0.03}, "level 0.03"),
}


@pytest.mark.parametrize("kind", RUNS)
def test_each_sentence_is_true_of_the_table_and_the_result(kind):
    make, given, needed = RUNS[kind]
    rows = make()
    result = islands.learn(rows, address="none", out="run", **given)
    assert needed in result.methods
    assert islands.Result.load("run").methods == result.methods
    if "counts" in given:
        rows = rows.loc[rows.index.repeat(rows.pop(given["counts"]))]
    study = Study(rows.mask(rows.isin(given.get("na", []))), given, result)
    text, references = describe_methods(result)
    for sentence in re.split(r"\. (?=[A-Z])", text.removesuffix(".")):
        known = [
            (found, own) for each, own in CHECKS.items() if (found := each.fullmatch(sentence))
        ]
        assert known, f"Nothing checks this: {sentence}"
        found, check = known[0]
        check(study, *found.groups())
    assert len(references) == len({*re.findall(r"[(;] ?(?:after )?([^();]+ \d{4})[);]", text)})


EFFECTS = {
    "trial": (("rx", "placebo", "drug", "event", "yes"), {"randomised": True, "level": 0.95}),
    "censored": (("drug", "old", "new", "months"), {"event": {"died": 1}, "adjust": []}),
    "dose": (("dose", 10, 30, "relief"), {"among": {"severity": islands.Range(-np.inf, 0.9)}}),
    "instrument": (("attended", "no", "yes", "earnings"), {"instrument": ["invited"]}),
}


@pytest.mark.parametrize("study", EFFECTS)
def test_an_effect_has_its_own_paragraph_and_a_command_that_repeats_it(cli, study):
    question, design = EFFECTS[study]
    result = islands.learn(INPUTS / f"{study}.csv.gz", address="none", out="run")
    found = islands.effect("run", *question, **design)
    again = json.loads(cli(*shlex.split(found.command)[1:], "--json"))
    expected = json.loads(json.dumps(as_plain(found)))
    for key in "effect", "low", "high", "method", "basis", "by_dose", "risk_by_time":
        assert again[key] == expected[key]
    paragraph = describe_methods(result, [found]).text.split("\n\n")[1]
    figures = re.search(r"estimate was (\S+) .(\d+)% interval (\S+) to ([^)]+)", paragraph).groups()
    told = [float(each.replace(",", "")) for each in figures]
    assert told == pytest.approx([found.effect, 100 * found.level, found.low, found.high], 1e-3)
    assert ("assigned by chance" in paragraph) == ("randomised" in design)
    assert ("We named what" in paragraph) == ("adjust" in design)
    assert all(repr(name) in paragraph for name in found.adjustment_set)
