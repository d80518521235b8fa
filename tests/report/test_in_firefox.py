"""Every kind of page, once, in Firefox. `make check-all` runs this."""

import pytest

from ..browser import browser, firefox_screenshot  # noqa: F401

WIDTH = 1200
PAPER = (0xF6, 0xF4, 0xEF)


def test_firefox_lays_a_page_out_as_chromium_does(browser, hostile_page, tmp_path):  # noqa: F811
    picture = firefox_screenshot(hostile_page.as_uri(), WIDTH, tmp_path)
    with browser.new_context(viewport={"width": WIDTH, "height": 100}) as context:
        tab = context.new_page()
        tab.goto(hostile_page.as_uri())
        height = tab.evaluate("document.documentElement.scrollHeight")
    assert picture.getpixel((2, 2)) == PAPER
    assert picture.width <= WIDTH
    assert picture.height == pytest.approx(height, rel=0.1)
