import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

# Nothing but the file is within a browser's reach.
OFFLINE = {
    "chromium": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND"]},
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
}
PROGRAMS = {"chromium": ("chromium", "google-chrome"), "firefox": ("firefox", "firefox-esr")}


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright, request):
    """Chromium, unless a test is parametrised with another."""
    name = getattr(request, "param", "chromium")
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        pytest.skip(f"there is no {name}")
    launched = getattr(playwright, name).launch(executable_path=program, **OFFLINE[name])
    yield launched
    launched.close()


@pytest.fixture
def open_report(browser):
    """Opens a result's page, which must ask for no other file and raise no error."""
    pages, requests, errors = [], set(), []
    path = Path("report.html").absolute()

    def opened(result, effects=(), **device):
        path.write_text(result.report(effects), "utf-8")
        pages.append(page := browser.new_page(**device))
        page.set_default_timeout(15_000)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    own = path.as_uri(), "data:", "blob:", "about:"
    assert ([url for url in requests if not url.startswith(own)], errors) == ([], [])
