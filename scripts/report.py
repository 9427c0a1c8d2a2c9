"""How quickly the report of a wide network opens and answers, in Chromium."""

import logging
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

import islands
from scripts.measuring import print_table
from scripts.synthetic import linear_sample, random_network_sample

_VARIABLES = 2000
_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def _timings(path: Path, name: str) -> Iterator[str]:
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page()
        for step in (
            lambda: page.goto(path.as_uri()),
            lambda: page.fill("#search", name),
            lambda: page.evaluate("viewer.zoom(1.5)"),
            lambda: page.evaluate("whatIf.set(viewer.chosen, 0)"),
        ):
            began = time.perf_counter()
            step()
            page.evaluate(_PAINTED)
            yield f"{time.perf_counter() - began:.2f} s"


def _rows() -> Iterator[list[str]]:
    for kind, (frame, arcs) in (
        ("Discrete", random_network_sample(_VARIABLES, 2000)),
        ("Continuous", linear_sample(_VARIABLES, 4)),
    ):
        options = {"numbers": "continuous", "start": arcs, "time_limit": 3, "aim": "structure"}
        result = islands.learn(frame, address="none", **options)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "report.html")).write_text(result.report(), "utf-8")
            size = f"{len(result.arcs):,} arcs, {path.stat().st_size / 1e6:.1f} MB"
            yield [kind, size, *_timings(path, str(result.variables[700]))]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print_table(("Network", "Size", "Opening", "Finding", "Zooming", "Evidence"), _rows())
