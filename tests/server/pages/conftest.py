import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.pages.browsing import enter
from tests.support import require

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    require(program := shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-sandbox"])


@pytest.fixture
def tab(chromium, listener):
    """Opens a path in a new browser, and signs in. No page may err, or load from elsewhere."""
    pages, faults, url = [], [], listener.url

    def visit(path, staff=None):
        pages.append(page := chromium.new_page(base_url=url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.on("response", lambda got: got.status >= 500 and faults.append(got.url))
        page.goto(path)
        if staff:
            enter(page, None, staff, f"{staff}-pin")
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert faults == []
