"""Fit a forecast to a shop, judge it on the shop's own past, and score the customers."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from regulars import progress
from regulars.errors import InputError, NotEnoughData
from regulars.options.forecast import ForecastOptions
from regulars.options.reading import SpellingOptions
from regulars.phrases import count
from regulars.pipeline.forecast import diagnostics, side_tables, wording
from regulars.pipeline.forecast.backtest import Past, judged
from regulars.pipeline.forecast.model import Evidence, ForecastModel, question_of
from regulars.pipeline.forecast.records import Records, evidence_in
from regulars.pipeline.forecast.scoring import scored
from regulars.pipeline.handover import Section, Stage
from regulars.repurchase.auto import fit_auto
from regulars.repurchase.named import Fitted, fit_named
from regulars.repurchase.outlook import Question
from regulars.repurchase.process import name_of, parameters, standard_errors
from regulars.repurchase.record import Record
from regulars.repurchase.spending import fit_spending
from regulars.repurchase.uncertainty import Miss, errors_from, log_variance, parameter_error
from regulars.tables import Shop

FEWEST_CUSTOMERS = 30
FEWEST_REPEAT_BUYERS = 5


def forecast_shop(
    shop: Shop,
    options: ForecastOptions,
    margin: float | None,
    seed: int,
    spelling: SpellingOptions | None = None,
) -> Stage[ForecastModel]:
    varying = side_tables.varying_covariates(options, shop, spelling)
    promotions = side_tables.promotions(options, spelling)
    evidence = evidence_in(
        shop, options.group_by, options.covariates, varying, options.use_activity
    )
    evidence = _usable_by(options.model, evidence)
    records = Records.of(shop, evidence, varying)
    record, horizon = records.today(), options.horizon
    _check_enough(record)

    def fit(record: Record, question: Question, past: Past) -> Fitted:
        if options.model == "auto":
            return fit_auto(record, question, promotions, past.now, past.trial)
        return fit_named(options.model, record, question, promotions)

    past = Past.of(records, seed)
    span = record.today - record.opened
    days = span // 2 if options.equal_halves else min(max(horizon, 7), span // 3)
    trial = past.trial(record.today - days, days)
    backtest, checks, misses = None, {}, []
    if trial.is_telling:
        with progress.step("Backtesting"), suppress(NotEnoughData):
            then = fit(trial.record, Question(days), past.as_of(trial.record.today))
            backtest = judged(trial, then)
            checks = diagnostics.of_holdout(then.forecaster, trial, then.prediction)
            variance = log_variance(then.fit, then.rows.histories, then.prediction)
            misses = [Miss(then.prediction.daily, trial.daily(), variance)]
    with progress.step("Fitting"):
        fitted = fit(record, question_of(horizon, options.annual_discount_rate), past)
    error = parameter_error(fitted.fit, fitted.rows.histories, horizon)
    model = ForecastModel(
        options.model,
        horizon,
        options.annual_discount_rate,
        margin,
        evidence,
        fitted.forecaster,
        fit_spending(record, len(evidence.groups)),
        errors_from(error, horizon / (span + 1), misses, fitted.misses),
    )
    with progress.step("Scoring"):
        columns, summary = scored(model, record, fitted.prediction)
    summary |= _estimates(fitted, record, evidence)
    summary |= {
        "sample": len(past.now) if len(past.now) < len(record) else None,
        "unused": _unused(options, shop, model),
        "backtest": backtest,
        "diagnostics": diagnostics.of_fit(model.forecaster, past.now, horizon, seed) | checks,
    }
    return Stage(wording.worded(summary, shop.currency), model, columns)


def _usable_by(name: str, evidence: Evidence) -> Evidence:
    if evidence.covariates and name in ("bg-nbd", "mbg-nbd", "ggompertz-nbd"):
        raise InputError(f"--model {name} takes no covariates. Use auto or pareto-nbd.")
    if name in ("bg-nbd", "mbg-nbd"):
        # Their customers can leave only at a purchase, which later signs of life would contradict.
        return replace(evidence, pause=0, activity=None, log_days=None)
    return evidence


def _unused(options: ForecastOptions, shop: Shop, model: ForecastModel) -> list[str]:
    """What was given, but had no part in the forecast."""
    evidence, calendar = model.evidence, model.forecaster.calendar
    used = {covariate.column for covariate in evidence.covariates}
    changing = any(covariate.varies for covariate in evidence.covariates)
    is_unused = {
        "promotions": options.promotions is not None and not (calendar and calendar.lifts),
        "covariates": not used.issuperset(options.covariates)
        or (options.varying_covariates is not None and not changing),
        "groups": options.group_by and not evidence.groups,
        "gap": shop.min_gap and not evidence.pause,
    }
    return [name for name, unused in is_unused.items() if unused]


def _check_enough(record: Record) -> None:
    repeat_buyers = int((record.counts > 1).sum())
    if len(record) < FEWEST_CUSTOMERS or repeat_buyers < FEWEST_REPEAT_BUYERS:
        raise NotEnoughData(
            f"A forecast needs at least {FEWEST_CUSTOMERS} customers, {FEWEST_REPEAT_BUYERS} of "
            f"whom have bought on a second day. These orders have {count(len(record), 'customer')} "
            f"and {count(repeat_buyers, 'repeat buyer')}. Export a longer history."
        )


def _estimates(fitted: Fitted, record: Record, evidence: Evidence) -> Section:
    """What only a fit can say: its likelihood, its members and its standard errors."""
    process, covariance = fitted.fit.process, fitted.fit.covariance
    errors = np.sqrt(np.abs(np.diag(covariance)))
    size = len(evidence.covariates)
    effects = [
        {
            "name": covariate.name,
            "buying": process.buying.effects[place] / covariate.scale,
            "buying_error": float(errors[2 + place] / covariate.scale) or None,
            "dropout": float(process.vector()[4 + size + place] / covariate.scale),
            "dropout_error": float(errors[4 + size + place] / covariate.scale) or None,
        }
        for place, covariate in enumerate(evidence.covariates)
    ]
    timing = record.log_timing(fitted.rows.histories.clock, process.regularity)
    return {
        "log_likelihood": fitted.fit.log_likelihood + timing,
        "standard_errors": standard_errors(process, covariance),
        "covariates": effects,
        "correction": fitted.recipe and fitted.recipe.summary,
        "members": [
            {
                "name": name_of(m.process),
                "weight": m.weight,
                "regularity": m.process.regularity,
                "params": parameters(m.process),
            }
            for m in fitted.forecaster.members
        ],
    }
