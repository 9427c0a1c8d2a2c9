import inspect
from pathlib import Path

import pytest

import islands
from islands.runs.plan import plan_run
from islands.settings.methods import LEARN_NAMES, METHODS, make_settings
from islands.settings.tables import TableSettings
from tests.support import outcome, random_frame


def test_table_1_is_the_default():
    ga, hn = make_settings({"method": "ga"}), make_settings({"method": "ga-hn"})
    assert (ga.population, ga.crossover_rate, ga.generations, ga.elites) == (150, 0.8, 1000, 5)
    assert (ga.stall_generations, ga.gamma, ga.mutation_rate) == (20, 0.5, None)
    assert (hn.islands, hn.population, hn.migration_interval, hn.migrants) == (30, 30, 20, 3)


def test_a_budget_replaces_the_default_rule():
    assert make_settings({"method": "ga", "time_limit": 5}).generations is None


@pytest.mark.parametrize("method", METHODS)
def test_the_recorded_config_can_be_given_again(method):
    settings = make_settings({"method": method, "tiers": [["a"], ["b"]], "require": [("a", 2)]})
    assert make_settings(settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gahn"}, "Did you mean 'ga-hn'"),
        ({"generation": 5}, "Did you mean 'generations'"),
        ({"crossover_rate": 1.5}, "crossover_rate should be less than or equal to 1; got 1.5"),
        ({"time_limit": float("nan")}, "time_limit should be a finite number"),
        ({"score": "mdl"}, "score should be 'bic', 'aic'"),
        ({"method": "ga", "population": 5}, r"elites \(5\) must be below population \(5\)"),
        ({"method": "ga", "optima": 3}, "only with niching"),
        ({"require": ("a", "b")}, r"require should be a list of \(from, to\) pairs"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(islands.InputError, match=message):
        make_settings(options)


def test_keywords_win_over_the_config_file():
    Path("c.toml").write_text('method = "ga"\nseed = 4\ngenerations = 3\nmax-parents = 1\n')
    config = islands.learn(random_frame(0, 4), config="c.toml", seed=5).config
    assert [config[key] for key in ("method", "seed", "max_parents")] == ["ga", 5, 1]


def test_auto_is_an_island_for_each_cpu_and_the_number_is_recorded(monkeypatch):
    monkeypatch.setattr("islands.settings.methods.usable_cpus", lambda: 3)
    frame = random_frame(0, 12)
    auto = islands.learn(frame, islands="auto", generations=5)
    assert auto.config["islands"] == len({row.island for row in auto.trace}) == 3
    assert outcome(auto) == outcome(islands.learn(frame, islands=3, generations=5))


def test_help_shows_every_setting_of_a_call():
    assert inspect.signature(islands.learn).parameters.keys() >= LEARN_NAMES
    assert all(f"\n{name}\n" in islands.learn.__doc__ for name in LEARN_NAMES)
    fitting = inspect.signature(islands.fit).parameters
    assert ("smoothing" in fitting, "bins" in fitting, "islands" in fitting) == (True, True, False)


def test_islands_are_not_sent_how_the_table_was_read():
    run = plan_run(random_frame(0, 4), None, {"separator": ";", "seed": 2})
    assert not run.settings.model_dump().keys() & TableSettings.model_fields.keys()
    assert (run.config()["separator"], run.config()["seed"]) == (";", 2)
