import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.viewer import Viewer


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("No chromium on PATH, so the report cannot be opened in a browser.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def view(browser, tmp_path):
    """Opens a page from disk with the network off, and waits for its charts."""
    context = browser.new_context(offline=True)

    def opened(html, size):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        return Viewer(context.new_page(), file, size)

    yield opened
    context.close()
