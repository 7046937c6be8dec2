import pytest

from regulars.report.formats import Money, reward
from tests.report.cases import MARKUP, result
from tests.report.viewer import DESKTOP, PHONE


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_demo_draws_every_chart_and_works_its_what_if_offline(view, size):
    demo = result("demo")
    report = view(demo.report(), size)

    assert report.charts() == list(demo.figures)
    assert {"weekly_sales", "roc", "response_curve", "profit_by_reward"} <= set(report.charts())
    assert report.blank_charts() == []
    assert not report.scrolls_sideways()

    grid, shown = demo.summary["rewards"]["what_if_grid"], set()
    for plan in grid["plans"][::4]:
        for name, values in (("sensitivity", "sensitivities"), ("influence", "influences")):
            report.page.select_option(f"[name={name}]", index=grid[values].index(plan[name]))
        figures = report.page.locator(".plan:visible strong").all_inner_texts()
        gain = Money.of(demo.summary).change(plan["gain"])
        assert figures[:-2] == [*map(reward, plan["rewards"]), gain]
        shown.add(tuple(figures))
    assert len(shown) > 2
    assert report.problems == []


def test_four_answers_fit_the_first_screen_of_a_laptop(view):
    answers = view(result("demo").report(), DESKTOP).page.locator(".answers article")
    last = answers.last.bounding_box()
    assert answers.count() == 4
    assert last["y"] + last["height"] <= DESKTOP["height"]


def test_charts_follow_the_width_of_the_window_and_of_paper(view):
    report = view(result("marked scenario").report(), DESKTOP)
    widths = """() => [...document.querySelectorAll(".chart")].map(chart => [
        chart.clientWidth, Number(chart.querySelector(".main-svg").getAttribute("width"))
    ])"""
    report.page.evaluate(f"addEventListener('beforeprint', () => window.printed = ({widths})())")
    on_screen = report.page.evaluate(widths)
    report.page.pdf(format="A4")
    printed = report.page.evaluate("window.printed")
    assert len(printed) == len(on_screen) > 0
    assert all(a[0] == a[1] < b[1] for a, b in zip(printed, on_screen, strict=True))

    report.page.set_viewport_size(PHONE)
    report.wait_for_charts()
    assert all(drawn < PHONE["width"] for _, drawn in report.page.evaluate(widths))
    assert report.problems == []


@pytest.mark.parametrize(
    "case", ["fifty customers", "raw tiers", "em on a curve", "revenue at any price"]
)
def test_other_reports_draw_on_a_phone(view, case):
    report = view(result(case).report(), PHONE)
    assert report.charts()
    assert (report.blank_charts(), report.problems, report.scrolls_sideways()) == ([], [], False)


@pytest.mark.parametrize(
    "case", ["marked shop", "marked categories", "marked response", "marked scenario"]
)
def test_markup_in_names_stays_text(view, case):
    report = view(result(case).report(), PHONE)
    text = report.page.inner_text("main") + report.page.text_content("main").replace(" ", "")
    assert all(name in text or name.replace(" ", "") in text for name in MARKUP[:2])
    assert report.page.locator("main :is(img, b, script, a:not([href^='#']))").count() == 0
    assert (report.blank_charts(), report.problems, report.scrolls_sideways()) == ([], [], False)


def test_markup_in_a_tier_name_stays_text_in_a_hover(view):
    page = view(result("marked scenario").report(), DESKTOP).page
    page.locator("#profit_by_reward .nsewdrag").hover()  # midway, at a reward of 10%
    page.wait_for_selector(".hoverlayer text", state="attached")
    hover = page.text_content("#profit_by_reward .hoverlayer")
    assert [name for name in MARKUP if name not in hover] == []
