"""The manual's examples run, page by page and in order."""

import re
import shlex
import shutil
import tomllib

import pytest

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
                program, *arguments = shlex.split(line.removeprefix("./run "), comments=True)
                assert program in ("islands", "pytest")
                if program == "islands":
                    cli(*arguments)


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            content = (page.parent / path).read_bytes().lower()
            assert not anchor or f"# {anchor.replace('-', ' ')}\n".encode() in content


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page()


def test_the_keywords_for_editors_are_current():
    assert keywords.MODULE.read_text("utf-8") == keywords.module()
