"""One model, asked for by name, fitted to a shop."""

from dataclasses import dataclass

from regulars.repurchase.calendar import Promotion, learn_calendar
from regulars.repurchase.fitting import Family, Fit, fit, fit_afresh, inland
from regulars.repurchase.forecaster import Forecaster
from regulars.repurchase.members import Rows, expected_by_day, with_groups
from regulars.repurchase.record import Record

REGULARITIES = (1, 2, 3, 4, 6, 8, 12)


@dataclass(frozen=True)
class Fitted:
    forecaster: Forecaster
    fit: Fit  # of the leading member, to the whole shop
    rows: Rows


def fit_named(
    name: str, record: Record, horizon: int, promotions: tuple[Promotion, ...] = ()
) -> Fitted:
    """`name` is a family, or Pareto/NBD with "regular" buyers or on a "seasonal" clock."""
    family: Family = "pareto-nbd" if name in ("regular", "seasonal") else name  # type: ignore[assignment]
    rows = Rows.of(record)
    best = fit_afresh(rows.histories, family)
    calendar = None
    if name == "seasonal" or promotions:
        expected = expected_by_day(best.process, record)
        calendar = learn_calendar(record.opened, record.by_day()[1], expected, promotions)
    if calendar:
        rows = Forecaster((), calendar).rows(record, horizon)
        best = fit(inland(best.process, rows.histories), rows.histories)
    if name == "regular":
        best = regular_fits(best, record, rows)[-1]
    return Fitted(Forecaster((with_groups(best, rows),), calendar), best, rows)


def regular_fits(plain: Fit, record: Record, rows: Rows, tolerance: float = 1e-3) -> list[Fit]:
    """Fits of ever more regular buyers, for as long as each is likelier than the one before."""
    histories, fits = rows.histories, [plain]
    if histories.covariates and histories.covariates.vary:
        return fits
    best = plain.log_likelihood + record.log_timing(histories.clock, 1)
    for regularity in REGULARITIES[1:]:
        start = inland(fits[-1].process, histories).made_regular(regularity)
        tried = fit(start, histories, tolerance=tolerance, stiffness=0.4)
        score = tried.log_likelihood + record.log_timing(histories.clock, regularity)
        if score < best:
            break
        best = score
        fits.append(tried)
    return fits
