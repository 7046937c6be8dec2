"""The response from a table with a row for each customer and offer."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from regulars import progress
from regulars.arrays import Floats
from regulars.errors import InputError
from regulars.options.response import ResponseOptions, ResponseTableOptions
from regulars.phrases import count
from regulars.pipeline.columns import column
from regulars.pipeline.handover import Section, Stage
from regulars.pipeline.response import wording
from regulars.pipeline.response.declared import codes, declared_shares, offer_cells
from regulars.pipeline.response.model import ResponseModel
from regulars.pipeline.response.section import describe, shares_by_cell
from regulars.pipeline.response.table_checks import (
    compare_arms,
    confounders,
    earlier_columns,
    fixed_by,
    unlike_columns,
)
from regulars.pipeline.response.table_columns import categories, features_of, offers_of, outcome_of
from regulars.response.estimate import Response
from regulars.response.rows import Rows, quantile_bins
from regulars.response.verdict import find_response


def response_table(
    table: pl.DataFrame, columns: ResponseTableOptions, options: ResponseOptions, seed: int
) -> Stage[ResponseModel]:
    """The section and the model, from the columns that `columns` names."""
    shares = declared_shares(options)
    outcome = column(table, columns.outcome, "--outcome")
    offer = column(table, columns.offer, "--offer")
    if offer.name == outcome.name:
        raise InputError(f'--offer: "{offer.name}" is the outcome. Name what was offered.')

    def named(flag: str, names: Iterable[str]) -> list[pl.Series]:
        found = [column(table, name, flag) for name in names]
        if clash := [each.name for each in found if each.name in (outcome.name, offer.name)]:
            raise InputError(f'{flag}: "{clash[0]}" is the outcome or the offer. Leave it out.')
        return found

    predictors = named("--features", columns.features)
    drivers = named("--offer-depends-on", options.offer_depends_on)
    tiers = named("--tier-column", filter(None, [columns.tier_column]))
    features = features_of(predictors)
    tier_names = categories(tiers[0]) if tiers else ["everyone"]
    cell, cells = offer_cells(drivers)
    rows = Rows.of(
        outcome_of(outcome),
        offers_of(offer),
        np.array(list(features.values())).T if features else None,
        cell,
        codes(tiers[0]) if tiers else None,
    )
    earlier: dict[str, Floats] = {}
    rest = table.drop({each.name for each in (outcome, offer, *drivers)})
    if options.randomised or shares:
        more = named("--balance-on", columns.balance_on) or earlier_columns(rest)
        # Declared shares hold for everyone, whatever else the offers are said to depend on.
        earlier = features | features_of([*tiers, *more, *(drivers if shares else ())])
    balance, doubts = compare_arms(rows, earlier)
    if options.randomised and not shares:
        doubts += confounders(rows, drivers)

    with progress.step("Fitting the response"):
        finding = fixed_by(rows, [*tiers, *drivers]) or find_response(
            rows,
            cells,
            method=options.method,
            randomised=options.randomised,
            shares=shares,
            splits=[quantile_bins(values, 5) for values in earlier.values()] if shares else (),
            doubts=doubts,
            seed=seed,
        )
    section = describe(finding, options.method, tier_names if tiers else (), balance)
    section["notes"] += [
        f'"{values.name}" is empty in {count(empty, "row")}, which count as a group of their own.'
        for values in predictors
        if (empty := values.null_count())
    ]
    if finding.verdict == "measured" and rows.seen[~rows.bought].any():
        checked = {*earlier, *(each.name for each in (*predictors, *tiers))}
        if unlike := unlike_columns(rows, rest.drop(checked, strict=False)):
            section["notes"].append(wording.unlike(unlike))
    if finding.response and finding.response.estimate is not None:
        section |= _coefficients(finding.response, list(features), tier_names)
        section["offer_shares"] = shares_by_cell(finding, drivers, rows.cell)
    return Stage(section, ResponseModel.of(section))


def _coefficients(fit: Response, features: Sequence[str], tiers: Sequence[str]) -> Section:
    """β in the table's own units."""
    nothing = np.zeros((len(tiers), len(features)))
    intercepts = fit.log_odds(nothing, np.arange(len(tiers)), 0.0)
    slopes = fit.theta[len(tiers) : -1] / fit.scale.spread
    return {
        "intercepts": dict(zip(tiers, intercepts.tolist(), strict=True)),
        "coefficients": dict(zip(features, slopes.tolist(), strict=True)),
    }
