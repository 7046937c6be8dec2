import html
import json
import re

import pytest

import regulars
from regulars.report.page import notebook, page
from regulars.report.sentences import sentences
from tests.report.cases import MARKUP, NAMES, orders, result


def body(report):
    """The page without its styles and scripts."""
    return report[report.index("<body>") : report.index("<footer>")]


def words(markup):
    inline = re.sub(r"</?(code|time)>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


@pytest.mark.parametrize("case", NAMES)
def test_page_says_every_sentence_and_shows_no_placeholder(case):
    made = result(case)
    text = words(body(made.report()))
    said = [line for lines in sentences(made.summary).values() for line in lines]
    listed = made.summary.get("actions", {}).get("answer")  # shown as figures
    for line in said:
        assert line == listed or line.removeprefix("Skipped. ").replace("`", "") in text
    assert not re.search(r"\b(None|nan|inf)\b(?! of)", text)


@pytest.mark.parametrize("case", NAMES)
def test_every_chart_is_a_plotly_figure_with_a_title_and_labelled_axes(case):
    made = result(case)
    assert list(made.figures) == re.findall(r'<figure [^>]*id="(\w+)"', body(made.report()))
    for figure in made.figures.values():
        layout = figure.layout
        assert layout.title.text and layout.xaxis.title.text and layout.yaxis.title.text
        assert all(len(trace.x) == len(trace.y) for trace in figure.data)


def test_page_is_drawn_from_summary_json_alone():
    demo = result("demo")
    assert page(json.loads(json.dumps(demo.summary))) == demo.report()


def test_weekly_chart_shows_the_forecast_without_its_short_last_week():
    demo = result("demo")
    ahead = demo.summary["forecast"]["ahead"]
    traces = {trace.name: trace for trace in demo.figures["weekly_sales"].data}
    assert ahead["days"][51:] == [7, 1]
    assert list(traces["Forecast"].y) == ahead["spend"][:52]
    assert max(traces["90% interval"].y) == max(ahead["spend_high"][:52])


def test_page_does_not_grow_with_the_number_of_customers():
    few, many = (
        len(body(regulars.forecast(orders(size), model="pareto-nbd").report()))
        for size in (2000, 10_000)
    )
    assert many < 1.1 * few


def test_customers_are_named_only_on_request():
    def named(made):
        text = words(body(made.report()))
        return set(made.customers["customer"]) & set(text.split())

    asked = regulars.forecast(orders(600), name_customers=3)
    assert named(result("demo")) == set()
    assert named(asked) == set(asked.customers.top_k(3, by="expected_spend")["customer"])


def test_what_if_is_labelled_and_stays_off_the_tier_cards():
    made = result("what-if")
    report = body(made.report())
    rewards = re.search(r'id="rewards".*?</section>', report, re.S)[0]
    titles = [words(title) for title in re.findall(r"<h3>(.*?)</h3>", rewards, re.S)]
    assert any(tier["best_reward"] for tier in made.summary["rewards"]["tiers"])
    assert len(titles) >= 4 and all("What-if" in title for title in titles)
    assert made.figures["profit_by_reward"].layout.title.text.startswith("What-if")
    assert "% off" not in re.search(r'class="ladder".*?</ol>', report, re.S)[0]


def test_response_that_was_not_measured_gets_no_headline_figure():
    text = words(body(result("npm by group").report()))
    assert "Not measured" in text and "→" not in text


@pytest.mark.parametrize(
    ("miss", "lead", "badge"),
    [
        (0.04, 0.1, 'good">Backtest 4% too high'),
        (-0.2, 0.1, 'mixed">Backtest 20% too low'),
        (0.04, -0.1, 'mixed">A simpler method did better'),
        (0.6, -0.1, 'weak">Backtest 60% too high'),
    ],
)
def test_forecast_badge_follows_the_backtest(miss, lead, badge):
    summary = result("named model").summary
    backtest = summary["forecast"]["backtest"] | {"miss": miss, "lead": lead}
    assert badge in page(summary | {"forecast": summary["forecast"] | {"backtest": backtest}})


def test_changes_since_an_earlier_run_come_first(tmp_path):
    earlier = regulars.run(orders(600), until="2026-06-30", bootstrap=0, report=False)
    earlier.save(tmp_path)
    now = regulars.score(earlier, orders(600), since=tmp_path)
    text = words(body(now.report()))
    assert text.index("What has changed?") < text.index("Who will buy again?")
    assert f"Moved up a tier {now.summary['changes']['moved_up']} " in text
    assert (
        now.figures["earlier_forecast"].data[0].y[-1]
        == (now.summary["changes"]["forecast"]["actual"])
    )


def test_simulated_and_sampled_data_are_announced_above_the_answers():
    spark = {"answer": "This page describes a sample.", "notes": ["The shop is larger."]}
    report = page(result("demo").summary | {"spark": spark})
    header = words(re.search(r"<header>.*</header>", report, re.S)[0])
    assert "simulated shop" in header
    assert "This page describes a sample. The shop is larger." in header


def test_notebook_shows_the_answers_and_first_rows_as_text():
    made = result("marked shop")
    shown = made._repr_html_()
    assert made.summary["forecast"]["answer"] in words(shown)
    assert made.customers["customer"][0] in words(shown)
    assert shown.count("<tr>") == 6
    assert not any(name in shown for name in MARKUP)
    assert "<table" not in notebook(made.summary, None)


def test_notebook_shows_a_result_that_has_no_report():
    made = regulars.build_history(orders(50))
    assert made.summary["history"]["answer"] in words(made._repr_html_())
