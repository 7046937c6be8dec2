"""The forecast's summary in plain sentences."""

from regulars.phrases import count, number, percent
from regulars.pipeline.handover import Section
from regulars.repurchase.members import SMALLEST_GROUP

_LIMITS = {
    "no dropout": "No dropout can be measured, so everyone counts as active and a long silence is "
    "read as a low purchase rate.",
    "one dropout rate": "Customers do not measurably differ in how soon they leave, so the model "
    "gives them one dropout rate.",
    "one purchase rate": "Customers do not measurably differ in how often they buy, so the model "
    "gives them one purchase rate.",
    "no ageing": "Dropout does not rise with age, so GGompertz/NBD is Pareto/NBD here.",
}
_UNUSED = {
    "promotions": "The promotions change nothing: their lift is learnt from past ones beside "
    "ordinary days, and the history holds none. Add past promotions to the calendar.",
    "covariates": "A covariate that has had the same value for nearly everyone was left out.",
    "groups": f"No group has the {SMALLEST_GROUP} customers that a fit of its own needs.",
    "gap": "This model does not stop the clock for the minimum gap. auto does.",
}
_BASELINES = {
    "run rate": "each customer's own run rate",
    "RFM groups": "averages of RFM groups",
    "Pareto/NBD": "textbook Pareto/NBD",
}


def worded(summary: Section, currency: str | None) -> Section:
    return summary | {
        "answer": _answer(summary, currency),
        "trust": _trust(summary),
        "next": _next(summary),
        "notes": _notes(summary),
    }


def _answer(summary: Section, currency: str | None) -> str:
    total, spend = summary["total"], summary["spend"]
    worth = (
        f", worth {number(spend['estimate'])}{f' {currency}' if currency else ''}" if spend else ""
    )
    answer = (
        f"About {number(round(summary['buyers']['horizon']))} of your "
        f"{count(summary['customers'], 'customer')} should buy again in the next "
        f"{count(summary['horizon'], 'day')}: {count(total['estimate'], 'purchase')} (90% interval "
        f"{number(round(total['low']))} to {number(round(total['high']))}){worth}. New customers "
        "are not counted."
    )
    backtest = summary.get("backtest")
    if backtest and backtest["lead"] < 0:
        return (
            f"In the backtest a simpler method, {_BASELINES[backtest['rival']]}, beat this "
            f"forecast, whose error was {percent(-backtest['lead'])} larger. {answer}"
        )
    return answer


def _trust(summary: Section) -> str:
    if "backtest" not in summary:
        return "The saved model was applied without refitting or a new backtest."
    if not (backtest := summary["backtest"]):
        return (
            "The history holds too few repeat purchases for a backtest, so this forecast is "
            "untested and may miss by more than its interval."
        )
    expected, miss, lead = backtest["methods"][0]["total"], backtest["miss"], backtest["lead"]
    off = f"{percent(abs(miss), 0)} too {'high' if miss > 0 else 'low'}"
    versus = f"{percent(abs(lead))} {'below' if lead > 0 else 'above'}" if lead else "level with"
    return (
        f"Made as of {backtest['cutoff']} with no sight of the {count(backtest['days'], 'day')} "
        f"after, it expected {count(expected, 'purchase')} and {number(backtest['actual'])} came "
        f"({off if abs(miss) >= 0.005 else 'within 1%'}"
        f"{', on a sample of the customers' if summary['sample'] else ''}). Its error per customer "
        f"was {versus} that of the best simple method, {_BASELINES[backtest['rival']]}."
    )


def _next(summary: Section) -> str:
    concentration = summary["concentration"]
    share = concentration["share"][concentration["customers"].index(0.1)]
    what = "spend" if summary["spend"] else "purchases"
    return (
        f"Look after the top tenth of the customer list by expected {what}: they bring "
        f"{percent(share, 0)} of it. Try winning back good customers who have gone quiet."
    )


def _notes(summary: Section) -> list[str]:
    notes = [_LIMITS[limit] for limit in summary["limits"]]
    notes += [_UNUSED[name] for name in summary.get("unused", ())]
    notes += [
        f"The data cannot size the effect of {covariate['name']} on {rate}, so its figure is only "
        "where the search stopped."
        for covariate in summary.get("covariates", ())
        for rate in ("buying", "dropout")
        if covariate[rate] and covariate[f"{rate}_error"] is None
    ]
    if summary["horizon"] > summary["history_days"]:
        notes.append(
            f"The forecast looks {count(summary['horizon'], 'day')} ahead from only "
            f"{count(summary['history_days'], 'day')} of history; its later weeks are a guess."
        )
    calendar = summary["calendar"] or {}
    if season := calendar.get("season"):
        notes.append(
            f"Seasons are learnt from the history: the busiest week sells {max(season):.1f} times "
            "the average."
        )
    elif summary["history_days"] < 500:
        notes.append(
            "The history is too short to show a season twice, so no seasonal peak is forecast."
        )
    correction = summary.get("correction")
    if correction and abs(change := correction["level"] - 1) >= 0.02:
        notes.append(
            f"The models ran too {'low' if change > 0 else 'high'} in earlier backtests, so the "
            f"forecast was {'raised' if change > 0 else 'lowered'} by {percent(abs(change), 0)}."
        )
    if summary["lifetime_value"] is not None and summary["margin"] is None:
        notes.append("No margin was given, so lifetime value is sales and not profit.")
    if summary["activity"] == "log":
        notes.append("The activity log counts as a sign that a customer has not left.")
    if summary["activity"] == "last active":
        notes.append(
            "Last-active dates count as a sign that a customer has not left. They describe only "
            "today, so the backtest could not use them."
        )
    if summary.get("sample"):
        notes.append(
            f"The backtests and diagnostics use a seeded sample of {number(summary['sample'])} "
            "customers; the final fit and the scores use everyone."
        )
    return notes
