"""The page, in Chromium."""

import pytest
from playwright.sync_api import expect

from ..browser import accessibility_faults, browser  # noqa: F401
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


def test_the_last_answer_is_gone_while_the_next_is_awaited(page, server):
    page.goto(server.url)
    submit(page, "I was charged twice")
    expect(page.locator("#answer")).to_contain_text("billing")
    page.fill("#text", "my parcel never arrived")
    # One script sends the text and reads the page, so no answer can come between the two.
    waiting = page.evaluate("() => (form.requestSubmit(), document.querySelector('main').innerText)")
    assert "Working" in waiting and "billing" not in waiting and "charged" not in waiting
    expect(page.locator("#answer")).to_contain_text("shipping")


def test_a_guess_is_called_one_in_the_answer_s_place(page, server):
    page.goto(server.url)
    submit(page, "щщщ ыыы")
    answer = page.locator("#answer")
    expect(answer).to_contain_text("The model cannot tell")
    expect(answer).to_have_css("font-weight", "400")
    assert "guess" in page.text_content("#notes")
    assert page.locator("#notes").bounding_box()["y"] < page.locator("#result").bounding_box()["y"]
    submit(page, "I was charged twice")
    expect(answer).to_contain_text("billing")
    expect(answer).to_have_css("font-weight", "700")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_axe_finds_no_fault(page, locked_server, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(locked_server.url)
    submit(page, "apple note water")
    expect(page.locator("#token")).to_be_focused()
    assert accessibility_faults(page) == []
    page.keyboard.type(f"{TOKEN}\n")
    expect(page.locator("#result")).to_be_visible()
    assert accessibility_faults(page) == []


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
