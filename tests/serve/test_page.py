"""The page, in Chromium."""

import pytest
from playwright.sync_api import expect

from ..browser import browser  # noqa: F401
from .clients import TOKEN

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def page(tab):
    """It fails the test if a script raises, or if the page breaks its own security policy."""
    faults = []

    def noted(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", noted)
    yield tab
    assert not faults


def submit(page, text):
    page.fill("#text", text)
    page.press("#text", "Control+Enter")


def test_the_keyboard_alone_labels_a_text_and_explains_a_rival(page, server):
    page.goto(server.url)
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type("I was charged twice")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("billing")
    assert "charged" in page.locator("#marked mark.for").all_text_contents()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    rival = page.locator("#labels button").nth(1)
    expect(rival).to_have_attribute("aria-pressed", "true")
    expect(rival).to_be_focused()
    assert "charged" in page.locator("#marked mark.against").all_text_contents()


def test_a_text_stays_text_and_marks_fall_on_its_words(page, server):
    text = "🙂🙂 <img src=x onerror=alert(1)><script>alert(2)</script> &amp;\n  charged twice"
    page.goto(server.url)
    submit(page, text)
    expect(page.locator("#result")).to_be_visible()
    assert page.locator("#marked").text_content() == text
    assert page.locator("main img, main script").count() == 0
    assert "charged" in page.locator("#marked mark").all_text_contents()


def test_a_refusal_replaces_the_last_answer(page, server):
    page.goto(server.url)
    submit(page, "refund")
    expect(page.locator("#result")).to_be_visible()
    submit(page, "a " * 50_001)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 100,000")
    expect(page.locator("#result")).to_be_hidden()


def test_a_token_several_labels_and_right_to_left_text(page, locked_server):
    page.goto(locked_server.url)
    expect(page.locator("#token")).to_be_hidden()
    submit(page, "خبز apple note")
    expect(page.locator("#token")).to_be_focused()
    page.keyboard.type("wröng\n")
    expect(page.get_by_role("alert")).to_have_text("That token is wrong.")
    page.fill("#token", TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("<b>fruit</b>")
    expect(page.locator("#answer")).to_contain_text("طعام")
    expect(page.locator("#marked")).to_have_css("direction", "rtl")
    assert TOKEN not in page.url and page.evaluate("localStorage.length + sessionStorage.length") == 0
