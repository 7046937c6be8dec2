"""One model, asked for by name, fitted to a shop."""

from dataclasses import dataclass
from typing import cast

from regulars.repurchase.calendar import Calendar, Promotion, learn_calendar
from regulars.repurchase.fitting import Family, Fit, fit, fit_afresh, start_from
from regulars.repurchase.forecaster import Forecaster, Prediction, blended, rows_on
from regulars.repurchase.members import Rows, expected_by_day, with_groups
from regulars.repurchase.outlook import Question
from regulars.repurchase.process import Process
from regulars.repurchase.record import Record
from regulars.repurchase.stacking import Recipe
from regulars.repurchase.uncertainty import Miss

REGULARITIES = (1, 2, 3, 4, 6, 8, 12)
_CHOOSERS = 3000  # customers, by whom the regularity is chosen


@dataclass(frozen=True)
class Fitted:
    forecaster: Forecaster
    fit: Fit  # of the leading member, to the whole shop
    rows: Rows
    prediction: Prediction
    misses: tuple[Miss, ...] = ()  # of the backtests that were made on the way
    recipe: Recipe | None = None  # that they taught


def fit_named(
    name: str, record: Record, question: Question, promotions: tuple[Promotion, ...] = ()
) -> Fitted:
    """`name` is a family, or Pareto/NBD with "regular" buyers or on a "seasonal" clock."""
    family = cast(Family, "pareto-nbd" if name in ("regular", "seasonal") else name)
    rows = Rows.of(record)
    best = fit_afresh(rows.histories, family)
    calendar = None
    if name == "seasonal" or promotions:
        calendar = calendar_of(record, best.process, promotions, seasons=name == "seasonal")
    if calendar:
        rows = rows_on(calendar, record, question.horizon)
        best = fit(start_from(best.process, rows.histories), rows.histories)
    if name == "regular" and (regular := most_regular(best.process, record, calendar)):
        best = fit(start_from(regular, rows.histories), rows.histories)
    members = (with_groups(best, rows),)
    return Fitted(Forecaster(members, calendar), best, rows, blended(members, rows, question))


def calendar_of(
    record: Record, process: Process, promotions: tuple[Promotion, ...], *, seasons: bool = True
) -> Calendar | None:
    seen, expected = record.by_day()[1], expected_by_day(process, record)
    return learn_calendar(record.opened, seen, expected, promotions, seasons=seasons)


def most_regular(plain: Process, record: Record, calendar: Calendar | None) -> Process | None:
    """Erlang's k is raised for as long as the likelihood rises. None if it does not at all."""
    record = record.thinned(_CHOOSERS)
    histories = rows_on(calendar, record, 0).histories
    if (histories.covariates and histories.covariates.vary) or histories.frequency.sum() < 10:
        return None
    process, best = plain, -float("inf")
    for regularity in REGULARITIES:
        start = start_from(process, histories).made_regular(regularity)
        tried = fit(start, histories, tolerance=0.1, stiffness=0.3)
        score = tried.log_likelihood + record.log_timing(histories.clock, regularity)
        if score < best + 2:
            break
        process, best = tried.process, score
    return process if process.regularity > 1 else None
