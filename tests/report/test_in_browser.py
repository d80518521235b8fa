import pytest

from wordprint.report.pages import write_report

from ..browser import browser  # noqa: F401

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
