import pytest

import wordprint
from wordprint.report.pages import write_report

from ..browser import browser  # noqa: F401
from .page import trained

FOCUSED = "document.activeElement.getAttribute('aria-label')"


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        yield context.new_page()


@pytest.fixture(scope="module")
def ticket_page(training, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "tickets.html"
    write_report(training, path)
    return path.as_uri()


def test_a_page_asks_for_nothing_runs_nothing_of_the_user_s_and_fits_a_phone(tab, hostile_page):
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda message: complaints.append(message))
    tab.goto(hostile_page.as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    tab.evaluate("document.querySelectorAll('.matrix button').forEach(each => each.click())")
    assert (requests, complaints) == ([hostile_page.as_uri()], [])
    assert tab.title().endswith("wordprint")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_policy_stops_a_script_that_is_not_the_page_s_own(tab, ticket_page):
    tab.goto(ticket_page)
    policy = tab.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'")
    tab.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert tab.evaluate("window.ran") is None


def test_the_keyboard_opens_every_cell_of_the_matrix(tab, ticket_page, tickets):
    tab.goto(ticket_page)
    tab.focus("#labels .scrolls")
    tab.keyboard.press("Tab")
    assert "taken for" in tab.evaluate(FOCUSED)
    for _ in range(6):
        tab.keyboard.press("ArrowUp")
    reached = set()
    for _ in range(6):
        for key in ("Home", *["ArrowRight"] * 5):
            tab.keyboard.press(key)
            reached.add(tab.evaluate(FOCUSED))
        tab.keyboard.press("ArrowDown")
    assert len(reached) == tab.locator(".matrix button").count()
    assert tab.text_content(".opened h3") == tab.evaluate(FOCUSED)
    label_of = dict(zip(tickets.texts, tickets.labels, strict=True))
    assert {label_of[text] for text in tab.locator(".opened q").all_text_contents()} == {max(tickets.labels)}
    tab.keyboard.press("Tab")
    assert not tab.evaluate("Boolean(document.activeElement.closest('.matrix'))")


def test_a_large_matrix_opens_its_examples_in_sight_and_prints_unfolded(tab, tickets, tmp_path):
    labels = [f"{label}_{row % 7}" for row, label in enumerate(tickets.labels)]
    write_report(trained(wordprint.read(tickets.texts, labels)), tmp_path / "page.html")
    tab.goto((tmp_path / "page.html").as_uri())
    assert tab.is_hidden(".opened")
    tab.focus("[data-first]")
    tab.keyboard.press("ArrowDown")
    cell, panel = tab.locator("[aria-current]").bounding_box(), tab.locator(".opened").bounding_box()
    assert 0 < cell["y"] < panel["y"] - cell["height"] and panel["y"] + panel["height"] <= 700
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.keyboard.press("Escape")
    assert tab.is_hidden(".opened")
    assert tab.locator("details:not([open])").count()
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert not tab.locator("details:not([open])").count()


def test_a_notebook_keeps_its_own_styles(tab, training):
    notebook = (
        "<div id=own><table><tr><th>a<td class=n>b</table><blockquote><mark class=for>c</mark></blockquote></div>"
    )
    styles = """[document.body, ...document.querySelectorAll('#own *')].map(each => {
        const style = getComputedStyle(each);
        return [...style].filter(name => !/height|size|origin/.test(name)).map(name => style.getPropertyValue(name));
    })"""
    tab.goto("about:blank")
    tab.set_content(notebook)
    before = tab.evaluate(styles)
    tab.set_content(notebook + training.model._repr_html_())
    assert tab.evaluate(styles) == before
    selectors = tab.evaluate("[...document.styleSheets[0].cssRules].flatMap(rule => rule.selectorText.split(', '))")
    assert all(selector.startswith(".wordprint") for selector in selectors)
