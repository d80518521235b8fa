"""The page in Chromium, by keyboard alone."""

import pytest
from playwright.sync_api import expect

import wordprint

from ..browser import accessibility_faults, browser  # noqa: F401
from ..serve.clients import TOKEN
from .conftest import read_rows, write_rows

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):  # noqa: F811
    """It fails the test if a script raises, or if the page breaks its own security policy."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda it: it.type == "error" and "to load" not in it.text and faults.append(it.text))
        yield tab
    assert not faults


def press(page, *keys):
    """Press the keys, and wait for another text."""
    before = page.locator("#text").text_content()
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_function("before => document.querySelector('#text').textContent !== before", arg=before)


def skip_until(page, random):
    while ("random" in page.locator("#why").text_content()) != random:
        press(page, "ArrowRight")


def labels_in(pile):
    return [row["label"] for row in read_rows(pile.answers)]


def test_two_labels_and_awkward_texts_at_a_phones_width(page, pile):
    texts = ["<img src=x onerror=alert(1)> &amp;", "لم تصل بطاقتي بعد، متى تصل؟", "a long line\n" * 3000, "w" * 5000]
    write_rows(pile.data, ["text"], [[text] for text in texts])
    pile.codebook.write_text("<b>yes</b>\nلا\n", "utf-8")
    page.set_viewport_size({"width": 360, "height": 640})
    with pile.page(token=TOKEN) as server:
        page.goto(server.url)
        expect(page.locator("#token")).to_be_focused()
        page.keyboard.type(TOKEN + "\n")
        expect(page.locator("#search")).to_be_focused()
        assert not accessibility_faults(page)
        press(page, "ArrowRight")
        press(page, "ArrowLeft")
        for number in range(4):
            assert page.locator("#text").text_content() in texts
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            expect(page.get_by_role("option", name="لا")).to_be_in_viewport()
            page.keyboard.press("PageDown")
            long = len(page.locator("#text").text_content()) > 1000
            assert (page.locator("#text").evaluate("text => text.scrollTop") > 0) == long
            page.keyboard.press("12"[number % 2])
            expect(page.locator("#labelled")).to_have_text(f"{number + 1} of 4 labelled")
        expect(page.locator("#done")).to_contain_text("Nothing is left")
        assert page.locator("main img, #labels b b").count() == 0
    assert labels_in(pile) == ["<b>yes</b>", "لا"] * 2
    assert None not in wordprint.read(pile.data, answers=pile.answers).labels


def test_77_labels_several_a_text(page, pile):
    with pile.codebook.open("a") as file:
        file.writelines(f"topic_{number}_name,about thing{number}x\n" for number in range(74))
    with pile.page("--multi-label") as server:
        page.goto(server.url)
        expect(page.get_by_role("option")).to_have_count(77)
        skip_until(page, random=True)
        expect(page.locator("#labels .tag", has_text="suggested")).to_have_count(0)
        page.keyboard.type("topic 41\nthing7x\nbrand new\n")
        expect(page.locator("#ticked")).to_have_text("Save topic_41_name, topic_7_name")
        press(page, "Shift+Enter", "Enter")
        skip_until(page, random=True)
        press(page, "Enter")
        expect(page.locator("#model")).to_contain_text("every few answers")
        skip_until(page, random=False)
        assert page.locator("#labels kbd:not(:empty)").all_text_contents() == list("123456789")
        ticked = page.get_by_role("option", selected=True).count()
        page.keyboard.press("9")
        expect(page.get_by_role("option", selected=True)).to_have_count(ticked + 1)
        assert not accessibility_faults(page)
    given = [labels for labels in wordprint.read(pile.data, answers=pile.answers).labels if labels is not None]
    assert sorted(given) == [[], ["topic_41_name", "topic_7_name", "brand new"]]
