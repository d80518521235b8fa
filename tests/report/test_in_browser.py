from xml.etree import ElementTree

import pytest

import wordprint
from wordprint import write_report

from ..browser import accessibility_faults, browser  # noqa: F401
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


@pytest.fixture(scope="module")
def many_labels(tickets, tmp_path_factory):
    """A training with 42 long labels that differ only in the middle, and its page."""
    labels = [
        f"a_request_to_the_desk_{label}_{row % 7}_from_a_known_customer" for row, label in enumerate(tickets.labels)
    ]
    training, path = trained(wordprint.read(tickets.texts, labels)), tmp_path_factory.mktemp("page") / "many.html"
    write_report(training, path)
    return training, path.as_uri()


def test_axe_finds_no_fault_in_any_kind_of_page(tab, hostile_page):
    tab.goto(hostile_page.as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert accessibility_faults(tab) == []


def test_axe_finds_no_fault_on_a_wide_screen_with_a_label_and_a_cell_open(browser, tickets, tmp_path):  # noqa: F811
    labels = [f"{label}_{row % 2}" for row, label in enumerate(tickets.labels)]
    write_report(trained(wordprint.read(tickets.texts, labels)), tmp_path / "page.html")
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        wide = context.new_page()
        wide.goto((tmp_path / "page.html").as_uri() + "#label-0")
        wide.click("[data-first]")
        assert accessibility_faults(wide) == []


def test_the_commonest_mistake_opens_its_cell_in_sight_every_time(tab, many_labels):
    training, page = many_labels
    commonest = training.model.summary.estimate.confusions[0]
    tab.goto(page)
    for _ in range(2):
        tab.click("header >> text=The commonest mistake")
        tab.wait_for_selector(".opened")
        opened = tab.text_content(".opened h3").replace("\u2068", "").replace("\u2069", "")
        assert opened.startswith(f"{commonest.label}, taken for {commonest.predicted}: {commonest.count} texts")
        cell = tab.locator("[aria-current]").bounding_box()
        assert 0 < cell["x"] < 360 - cell["width"] and 0 < cell["y"] < tab.locator(".opened").bounding_box()["y"]
        tab.keyboard.press("Escape")


def test_a_reader_finds_one_label_with_its_figures_words_and_mistakes(tab, ticket_page, training):
    summary = training.model.summary
    score = summary.estimate.per_label["billing"]
    tab.goto(ticket_page)
    tab.fill("#find-label", "BILL")
    tab.keyboard.press("Enter")
    card = tab.locator(".label-card:visible")
    assert card.locator("h3").text_content() == "billing"
    hits = round(score.recall * score.support)
    expected = (f"F1 {score.f1:.0%}", f"Missed in {score.support - hits} t", f"given to {score.predicted - hits} t")
    assert all(part in card.text_content() for part in expected)
    assert card.locator("dd bdi").all_text_contents() == list(summary.strongest["billing"])
    assert card.locator("q").count()
    tab.fill("#find-label", "no such label")
    tab.keyboard.press("Enter")
    assert not card.count() and "No label" in tab.text_content(".finder")


def test_labels_that_differ_in_the_middle_stay_distinct_and_whole_on_a_phone(tab, many_labels):
    tab.goto(many_labels[1])
    for part in ("thead", "tbody"):
        headings = tab.locator(f".matrix {part} th")
        assert len(set(headings.all_text_contents())) == headings.count() > 32
    assert headings.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth + 1)")


@pytest.mark.parametrize(("name", "cell"), [("audit", "#suspects td b"), ("comparison", "#ranking td:text-is('yes')")])
def test_the_finding_is_on_a_phone_s_screen(tab, hostile, tmp_path, name, cell):
    write_report(hostile[name], tmp_path / "page.html")
    tab.goto((tmp_path / "page.html").as_uri())
    box = tab.locator(cell).first.bounding_box()
    assert box["x"] + box["width"] <= 360 - 16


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
    tab.locator("#labels tbody a").last.focus()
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


def test_a_large_matrix_opens_its_examples_in_sight_and_prints_unfolded(tab, many_labels):
    tab.goto("about:blank")
    tab.goto(many_labels[1])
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


def test_figures_are_legible_on_a_phone_and_can_be_saved(tab, ticket_page, hostile, tmp_path):
    write_report(hostile["map"], tmp_path / "map.html")
    for page, wanted in (ticket_page, "stroke="), ((tmp_path / "map.html").as_uri(), "secret0"):
        tab.goto(page)
        saved = {}
        for kind in "SVG", "PNG":
            with tab.expect_download() as download:
                tab.locator(f"text=Save as {kind} >> visible=true").first.click()
            saved[kind] = download.value.path().read_bytes()
        assert ElementTree.fromstring(saved["SVG"]).tag.endswith("svg") and wanted.encode() in saved["SVG"]
        assert saved["PNG"].startswith(b"\x89PNG")
    pixels = "text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a"
    assert min(tab.eval_on_selector_all("svg text", f"texts => texts.map({pixels})")) >= 11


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
