"""The manual's examples run, page by page and in order, and print what it says they do."""

import re
import shlex
import shutil
import tomllib

import pytest

from driver.cli import islands as program
from scripts import keywords, reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


def blocks(page):
    """A quotation counts as one, whose language is empty."""
    pattern = r"^```(sh|python|toml|text)\n(.*?)^```|^((?:> [^\n]*\n)+)"
    found = re.findall(pattern, page.read_text("utf-8"), re.M | re.S)
    return [(language, text or quoted) for language, text, quoted in found]


def figures(text):
    """Each with half of its last digit."""
    numbers = (each.replace(",", "") for each in re.findall(NUMBER, text))
    return [(float(each), 0.5 * 10.0 ** -len(each.partition(".")[2])) for each in numbers]


def assert_prints(shown, printed):
    """But for the time, and for a last digit that another platform may round otherwise."""
    shown, printed = (re.sub(r"[\d.]+ s;", "", text) for text in (shown, printed))
    assert re.sub(NUMBER, "", shown).split() == re.sub(NUMBER, "", printed).split()
    for (one, half), (other, _) in zip(figures(shown), figures(printed), strict=True):
        assert one == pytest.approx(other, abs=2.1 * half if half < 0.5 else 0)


def assert_quotes(sentence, printed):
    """A paper rounds its figures, and gives shares in per cent."""
    known = [scale * number for number, _ in figures(printed) for scale in (1, 100)]
    for number, half in figures(sentence):
        assert any(abs(number - each) <= 1.01 * half for each in known), (number, printed)


def marked(page):
    starts_ray = any("Client(" in text for _, text in blocks(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.ray] * starts_ray)


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if blocks(page)])
def test_examples(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    printed = ""  # by the last command
    for language, text in blocks(page):
        if language == "python":
            exec(text, {})
        elif language == "text":
            assert_prints(text, printed)
        elif not language:
            assert_quotes(text, printed)
        elif language == "toml":
            assert tomllib.loads(text) == tomllib.loads((ROOT / "examples/survey.toml").read_text())
        else:
            for line in text.splitlines():
                first, *arguments = shlex.split(line.removeprefix("./run "), comments=True)
                assert first in ("islands", "pytest")
                if first == "islands":
                    printed = cli(*arguments)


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
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            content = (page.parent / path if path else page).read_bytes().lower()
            assert not anchor or f"# {anchor.replace('-', ' ')}\n".encode() in content


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page()


def test_the_keywords_for_editors_are_current():
    assert keywords.MODULE.read_text("utf-8") == keywords.module()


def test_no_two_examples_write_to_one_place_since_the_second_would_be_refused():
    commands = "".join(text for page in PAGES for kind, text in blocks(page) if kind == "sh")
    places = re.findall(r"--out (\S+)", commands)
    assert [place for place in {*places} if places.count(place) > 1] == []
