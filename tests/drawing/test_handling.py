"""The report on paper, on a phone, by keyboard, in the dark, and with awkward names."""

import re

import pytest

import islands
from tests.drawing.support import PHONE
from tests.support import ALARM

ASKED = "During the past 12 months, how often did you "
NAMES = {
    **{"asia": "アジアへの渡航歴があるかどうかについての質問", "tub": "結核", "smoke": "Âge"},
    **{"lung": f"{ASKED}smoke?", "bronc": f"{ASKED}cough?", "xray": f"{ASKED}see a doctor?"},
    **{"either": "W" * 60, "dysp": "Одышка_при_нагрузке 👩‍⚕️"},
}


@pytest.fixture(scope="module")
def result():
    known = [("HISTORY", "LVFAILURE")]
    return islands.learn(ALARM, address="none", generations=20, bootstrap=2, forbid=known)


def scale(page):
    return page.evaluate("viewer.scale")


def view(page):
    return page.evaluate("[viewer.x, viewer.y, viewer.scale]")


def is_in_view(page, selector):
    frame, box = (page.locator(s).first.bounding_box() for s in ("#graph .frame", selector))
    return all(
        frame[at] <= box[at] and box[at] + box[size] <= frame[at] + frame[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def touch(page, *tracks):
    """Each finger moves from one point to another."""
    session = page.context.new_cdp_session(page)
    for step in range(11):
        points = [
            {"x": x0 + (x1 - x0) * step / 10, "y": y0 + (y1 - y0) * step / 10, "id": finger}
            for finger, (x0, y0, x1, y1) in enumerate(tracks)
        ]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(20)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_on_a_phone_it_is_readable_and_pinches_and_the_page_still_scrolls(open_report, result):
    page = open_report(result, **PHONE)
    page.locator("#graph .frame").scroll_into_view_if_needed()
    assert 12 * scale(page) >= 9.5
    page.click("#graph .zoom-in")
    y, before = page.locator("#graph .frame").bounding_box()["y"] + 250, view(page)
    touch(page, (300, y, 200, y))
    assert view(page)[0] > before[0] + 50
    touch(page, (150, y, 100, y), (250, y, 300, y))
    assert scale(page) == pytest.approx(2 * before[2], 0.1)
    page.fill("#search", "VENTLUNG")
    page.evaluate("viewer.choose(null)")
    page.locator("#graph .match").tap()
    assert page.inner_text("#panel h3") == "VENTLUNG"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    y, top = 400, page.evaluate("scrollY")
    touch(page, (200, y, 200, y - 200))
    page.wait_for_function(f"() => scrollY > {top + 100}")


def test_the_keyboard_reaches_every_variable(open_report, result):
    page = open_report(result)
    page.focus("#search")
    page.keyboard.press("Tab")
    for key in ["ArrowDown"] + ["ArrowLeft"] * 37:
        page.keyboard.press(key)
    reached = set()
    for _ in range(37):
        reached.add(page.inner_text("#panel h3"))
        assert is_in_view(page, "#graph .chosen")
        page.keyboard.press("ArrowRight")
    assert reached == set(result.variables)
    before = scale(page)
    page.keyboard.press("+")
    assert scale(page) == pytest.approx(1.5 * before)
    page.keyboard.press("Escape")
    assert page.locator("#graph .chosen").count() == 0


def test_the_view_follows_the_user(open_report, result):
    page = open_report(result)
    for _ in range(3):
        page.click("#graph .zoom-in")
    zoomed = scale(page)
    for typed in ("history", "MINVOLSET", "hr"):
        page.fill("#search", typed)
        assert is_in_view(page, "#graph .chosen")
    page.fill("#search", "vent")
    assert page.inner_text("#found") == "4 found"
    assert is_in_view(page, "#graph .match")
    page.fill("#search", "VENTLUNG")
    page.click("#graph .zoom-in")
    before = view(page)
    page.set_viewport_size({"width": 1270, "height": 720})
    page.wait_for_timeout(100)
    assert view(page) == pytest.approx(before, abs=10)
    assert scale(page) == before[2] != zoomed


def test_no_table_overflows_and_a_new_variable_starts_at_its_top(open_report, result):
    page = open_report(result)
    overflow = page.evaluate(
        """range(variables.length).map((index) => {
          byId("panel").scrollTop = 200;
          viewer.choose(index);
          const parts = [byId("panel"), document.querySelector("#details .scroll")];
          return byId("panel").scrollTop + sum(parts.map((p) => p.scrollWidth - p.clientWidth));
        })"""
    )
    assert overflow == [0] * 37


def test_dark_mode_darkens_the_page_and_its_pictures(open_report, result):
    def lightness(selector, style):
        colour = page.eval_on_selector(selector, f"(e) => getComputedStyle(e).{style}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765

    page = open_report(result, color_scheme="dark")
    for back in ("svg > rect", ".node:not(.near) rect", "#scores svg > rect"):
        assert lightness(back, "fill") < 0.25 > lightness("body", "backgroundColor")
    assert lightness(".node text", "fill") > 0.8 < lightness(".arc.given path", "stroke")
    page.emulate_media(media="print")
    page.wait_for_function("() => viewer.svg === viewer.drawings.paper")
    assert lightness("svg > rect", "fill") == 1


def test_it_prints_as_a_handout(open_report, result):
    page = open_report(result)
    page.fill("#search", "HISTORY")
    page.click("#graph .zoom-in")
    page.emulate_media(media="print")
    assert page.locator(":is(.controls, input, select):visible").count() == 0
    assert page.locator("#sureness tbody tr:visible").count() == len(result.arcs)
    weak = [x for x in result.network.distribution.strengths if x < 1]
    assert page.locator("#graph .share:visible").count() == len(weak) > 0
    assert all(is_in_view(page, f"#graph .node[data-index='{index}']") for index in range(37))
    assert page.eval_on_selector("h2", "(e) => getComputedStyle(e).breakAfter") == "avoid"
    assert page.pdf().startswith(b"%PDF")


def test_every_name_can_be_read_and_told_apart(open_report):
    rows = islands.load("asia").sample(2000).rename(columns=NAMES)
    page = open_report(result := islands.learn(rows, address="none", generations=10))
    boxes = page.locator("#graph .node").evaluate_all(
        """(nodes) => nodes.map((node) => {
          const lines = [...node.querySelectorAll("text")];
          const widest = Math.max(...lines.map((line) => line.getBBox().width));
          const room = node.querySelector("rect").getBBox().width - widest;
          return [lines.map((line) => line.textContent).join(""), room];
        })"""
    )
    assert [text.replace(" ", "") for text, _ in boxes] == [
        n.replace(" ", "") for n in result.variables
    ]
    assert min(room for _, room in boxes) > 0
    page.fill("#search", "age")
    assert page.inner_text("#panel h3") == "Âge"
