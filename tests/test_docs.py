"""The manual's examples run, page by page and in order."""

import re
import shlex
import shutil
import tomllib

import pytest

from driver.cli import islands as program
from scripts import keywords, reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def marked(page):
    starts_ray = any("Client(" in text for _, text in blocks(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.ray] * starts_ray)


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if blocks(page)])
def test_examples(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    for language, text in blocks(page):
        if language == "python":
            exec(text, {})
        elif language == "toml":
            assert tomllib.loads(text) == tomllib.loads((ROOT / "examples/survey.toml").read_text())
        else:
            for line in text.splitlines():
                first, *arguments = shlex.split(line.removeprefix("./run "), comments=True)
                assert first in ("islands", "pytest")
                if first == "islands":
                    cli(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_is_not_run_says_why_and_names_real_commands(page):
    for text in re.findall(r"^```shell\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        assert text.startswith(("# Needs a cluster", "# A benchmark"))
        for name, rest in re.findall(r"(?<![\w-])islands ([a-z]+)([^#)\n]*)", text):
            program.commands[name].make_context(name, shlex.split(rest))
        for name, rest in re.findall(r"-m scripts\.(\w+)(.*)", text):
            source = "".join((ROOT / f"scripts/{n}.py").read_text() for n in (name, "measuring"))
            assert all(f'"{flag}"' in source for flag in re.findall(r"--[\w-]+", rest))


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            content = (page.parent / path).read_bytes().lower()
            assert not anchor or f"# {anchor.replace('-', ' ')}\n".encode() in content


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page()


def test_the_keywords_for_editors_are_current():
    assert keywords.MODULE.read_text("utf-8") == keywords.module()
