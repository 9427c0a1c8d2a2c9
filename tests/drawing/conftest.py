import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=program, args=offline)


@pytest.fixture
def open_report(browser):
    """Opens a result's page, which must ask for no other file and raise no error."""
    pages, requests, errors = [], set(), []
    path = Path("report.html").absolute()

    def opened(result, **device):
        path.write_text(result.report(), "utf-8")
        pages.append(page := browser.new_page(**device))
        page.set_default_timeout(15_000)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert (requests, errors) == ({path.as_uri()}, [])
