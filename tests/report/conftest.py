import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Playwright's own 5 s are too few on a loaded machine. A test that passes never waits this out.
PATIENCE_MS = 180_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a report from disk with no network. A console error, or a request for anything else, fails the test."""
    context, problems, allowed = browser.new_context(offline=True), [], []
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on(
        "request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or problems.append(sent.url)
    )

    def open_report(path, allowed_error=None):
        allowed.append(allowed_error)
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert [problem for problem in problems if problem not in allowed] == []
