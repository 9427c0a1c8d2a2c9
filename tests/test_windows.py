"""What differs on Windows, imitated here. `mypy --platform win32` checks for missing functions."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import click
import numpy as np
import pytest

import islands
from driver import cli, display, search_commands
from islands.cluster import connection, lifecycle, store
from islands.prediction.recipes import Recipe
from islands.preparation.prepare import prepared_table
from islands.runs.members import Member
from islands.settings.methods import make_settings
from tests.support import ALARM, islands_command, random_frame, stop_at

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_any_name_is_printed_and_stored_whatever_the_encoding(encoding):
    lines = ["да,是\n", "нет,否\n", "да,否\n", "нет,是\n"]
    rows = "".join(np.random.default_rng(0).choice(lines, 200, p=[0.4, 0.4, 0.1, 0.1]))
    Path("t.csv").write_text("β,雨\n" + rows, "utf-8")
    Path("none.dot").write_text('digraph { "β"; "雨"; }', "utf-8")
    environment = os.environ | ASCII_LOCALE | {"PYTHONIOENCODING": encoding}

    def printed(*arguments):
        ended = islands_command(*arguments, env=environment, encoding="utf-8")
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    printed("learn", "t.csv", "--out=out", "--address=none", "--generations=5")
    assert set(islands.load("out").variables) == {"β", "雨"}
    assert "'нет'" in printed("inspect", "t.csv")
    assert "'β'" in printed("check", "none.dot", "--data=t.csv")
    [found] = json.loads(printed("check", "none.dot", "--data=t.csv", "--json"))["rejected"]
    assert {found["first"], found["second"]} == {"β", "雨"}


def test_a_notice_in_a_terminal_needs_no_escapes(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    display._Notices().emit(SimpleNamespace(getMessage=lambda: "A notice."))
    assert capsys.readouterr().err.strip() == "A notice."


def test_a_label_is_not_taken_for_a_pattern_of_files(monkeypatch):
    seen = {}
    monkeypatch.setattr(click.Group, "main", lambda *_, **options: seen.update(options))
    for name in (
        "gc",
        "atexit",
        "signal",
        "start_light",
        "show_notices",
    ):  # leave this process as it is
        monkeypatch.setattr(cli, name, MagicMock())
    with pytest.raises(SystemExit):
        cli.main()
    assert seen.get("windows_expand_args") is False


@pytest.mark.parametrize("data", ["s3://b/rows?endpoint_override=http://host:9000", "rows:2.csv"])
def test_a_new_runs_folder_has_a_name_that_windows_allows(data):
    name = Path(search_commands._new_run_folder(data)).name
    assert name.startswith("rows")
    assert not set(name) & set('<>:"\\|?*')


def test_changed_data_is_noticed_where_ctime_is_when_a_file_was_made(monkeypatch):
    random_frame(0, 4).to_csv("t.csv", index=False)
    islands.learn("t.csv", out="out", address="none", time_limit=250, on_progress=stop_at("", 1))
    random_frame(1, 4).to_csv("t.csv", index=False)
    stat = Path.stat

    def made_long_ago(path, **options):
        real = stat(path, **options)
        return os.stat_result((*real[:9], 0), {"st_mtime": real.st_mtime})

    monkeypatch.setattr(Path, "stat", made_long_ago)
    with pytest.raises(islands.InputError, match="has changed"):
        islands.resume("out", address="none", generations=1)


def test_a_members_counts_have_64_bits_where_a_c_long_has_32(monkeypatch):
    class Narrow(np.random.RandomState):
        def binomial(self, *arguments):
            return super().binomial(*arguments).astype(np.int32)

    monkeypatch.setattr(np.random, "RandomState", Narrow)
    member = Member(0, prepared_table(ALARM), make_settings({}), Recipe(share=0.6))
    assert member.searched()[0].counts.dtype == np.int64


def test_a_job_is_deleted_without_a_user_id_or_deleting_an_open_file(monkeypatch, tmp_path):
    def refuse(*_, **__):
        raise PermissionError

    job_id = store.new_job_id()
    store.create(job_id, None, {})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(lifecycle, "_dismiss_actor", lambda *_: None)
    monkeypatch.delattr(os, "getuid")
    monkeypatch.setattr(Path, "unlink", refuse)
    lifecycle.delete(job_id)
    assert job_id not in store.job_ids()


def test_a_private_ray_has_its_home_in_the_systems_temporary_folder(monkeypatch, tmp_path):
    homes = []
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="win32"), raising=False)
    monkeypatch.setattr(connection, "ray", MagicMock())
    monkeypatch.setattr(connection, "ray_internals", MagicMock())
    monkeypatch.setattr(connection, "_init", lambda *_, **__: homes.append(dict(os.environ)))
    with ExitStack() as undo:
        connection._start_private_ray(undo)
    [environment] = homes
    assert Path(environment["HOME"]).parent == tmp_path
    assert environment["USERPROFILE"] == environment["HOME"]
