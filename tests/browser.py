"""A real browser for tests of pages. Import the `browser` fixture into the test module that needs it."""

import shutil

import pytest

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium. Each importing module gets a fixture of its own, and Playwright allows one driver a thread,
    so the first to be asked for starts the browser and the rest share it.
    """
    if _running:
        yield _running[0]
        return
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=chromium, args=_QUIET))
        yield _running[0]
        _running.pop().close()


_running = []
