"""The manual's examples run, page by page and in order."""

import re
import shlex
import shutil
import tomllib

import pytest

from scripts import reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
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
