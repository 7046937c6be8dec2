"""A job on a shop's orders, from the driver's side: fit on the sample, then score every part."""

from functools import partial, reduce
from operator import add

from regulars import progress
from regulars.errors import InputError
from regulars.inputs.account import shop_account
from regulars.options.common import RoutineOptions
from regulars.options.declare import Names
from regulars.pipeline.engine import ShopJob
from regulars.pipeline.output.result import Result
from regulars.pipeline.settings import Settings
from regulars.pipeline.spark import across, parcels, parts
from regulars.pipeline.spark.account import whole_account
from regulars.pipeline.spark.result import SparkResult
from regulars.pipeline.spark.routing import BY_CUSTOMER, route_shop
from regulars.pipeline.spark.sources import explained, open_table, session_of
from regulars.pipeline.spark.whole import Figures, whole_summary

_SENT_WHOLE = ("items", "promotions", "varying_covariates")


def shop_on_spark(job: ShopJob, settings: Settings, keep: Names) -> Result:
    if settings[RoutineOptions].since:
        raise InputError("--since does not work on Spark. Join the two customer tables instead.")
    with explained():
        spark = session_of(settings)
        given = [n for n in (settings.main, *BY_CUSTOMER, *_SENT_WHOLE) if n in settings.values]
        tables = {name: open_table(spark, settings, name) for name in given}
        small = {name: tables.pop(name).collected() for name in _SENT_WHOLE if name in tables}
        with progress.step("Surveying the orders"):
            routed = route_shop(tables, settings)
        reader = parts.Reader.of(settings, tables, small, keep)
        try:
            with progress.step("Fitting on the sample"):
                fit = partial(parts.fit, job, reader, routed.rulings, routed.lottery.share)
                from_sample = parcels.worked(routed.sample, 1, fit)
                fitted: parts.Fitted = parcels.values(from_sample, "fitted")[0].with_model(settings)
            with progress.step("Scoring every part"):
                describe = partial(parts.describe, reader, fitted)
                described = parcels.worked(routed.everyone, routed.lottery.parts, describe)
        finally:
            routed.parcels.unpersist()

        tally, left_out = whole_account(described, fitted.schemas["left_out"])
        ranking = across.ranking(described)
        name, schema = next(iter(fitted.schemas.items()))
        finish = partial(parts.ranked, ranking)
        figures = partial(Figures.of, reader.settings)
        whole = reduce(add, parcels.values(described, "customers", lambda x: figures(finish(x))))
        if name == "offers":
            customers = parcels.table(from_sample, name, schema)
        else:
            customers = parcels.table(described, "customers", schema, finish)
        if name == "history":
            customers = across.with_joined_columns(customers, described)

    account = shop_account(tally, whole.resellers)
    is_sample = routed.lottery.share < 1
    summary = whole_summary(fitted.result.summary, account, whole, is_sample, settings)
    return SparkResult.of(fitted.result, settings, summary, {name: customers, "left_out": left_out})
