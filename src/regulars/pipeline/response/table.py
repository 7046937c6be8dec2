"""The response from a table with a row for each customer and offer."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from regulars import progress
from regulars.arrays import Bools, Floats, Ints
from regulars.errors import InputError
from regulars.options.response import ResponseOptions, ResponseTableOptions
from regulars.phrases import count
from regulars.pipeline.columns import column, yes_no
from regulars.pipeline.handover import Section, Stage
from regulars.pipeline.response.declared import codes, declared_shares, is_curve, offer_cells
from regulars.pipeline.response.model import ResponseModel
from regulars.pipeline.response.section import describe, shares_by_cell
from regulars.response.balance import Balance, check_balance
from regulars.response.estimate import Response
from regulars.response.rows import Rows, level_of, offer_levels, quantile_bins
from regulars.response.verdict import Doubt, Finding, find_response

MOST_CATEGORIES = 50
MOST_FEATURES = 200
_SOUNDS_EARLIER = re.compile(
    r"(^|[^a-zA-Z])(?i:past|prior|prev|previous|earlier|before|history|recency)([^a-z]|$)"
)


def response_table(
    table: pl.DataFrame, columns: ResponseTableOptions, options: ResponseOptions, seed: int
) -> Stage[ResponseModel]:
    shares = declared_shares(options)
    used = {columns.outcome, columns.offer}
    for flag, names in (
        ("features", columns.features),
        ("offer-depends-on", options.offer_depends_on),
    ):
        if clash := sorted(used & set(names)):
            raise InputError(f'--{flag}: "{clash[0]}" is the outcome or the offer. Leave it out.')
    features = _features([column(table, name, "--features") for name in columns.features])
    drivers = [column(table, name, "--offer-depends-on") for name in options.offer_depends_on]
    tiers = [column(table, name, "--tier-column") for name in filter(None, [columns.tier_column])]
    tier_names = _categories(tiers[0]) if tiers else ["everyone"]
    cell, cells = offer_cells(drivers)
    rows = Rows.of(
        _outcome(column(table, columns.outcome, "--outcome")),
        _offer(column(table, columns.offer, "--offer")),
        np.array(list(features.values())).T if features else None,
        cell,
        codes(tiers[0]) if tiers else None,
    )
    named = columns.balance_on or [
        name
        for name in table.columns
        if _SOUNDS_EARLIER.search(name)
        and name not in {*used, *options.offer_depends_on}
        and (table[name].dtype.is_numeric() or table[name].n_unique() <= MOST_CATEGORIES)
    ]
    earlier: dict[str, Floats] = {}
    if options.randomised or shares:
        earlier = features | _features([*tiers, *(column(table, n, "--balance-on") for n in named)])
    balance, doubts = _compare_arms(rows, earlier)
    if options.randomised and not shares:
        doubts += _confounders(
            rows, [each for each in drivers if each.name not in columns.features]
        )

    with progress.step("Fitting the response"):
        finding = _fixed_by(rows, [*tiers, *drivers]) or find_response(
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
        f'"{name}" is empty in {count(empty, "row")}, which count as a group of their own.'
        for name in columns.features
        if (empty := table[name].null_count())
    ]
    if finding.response and finding.response.estimate is not None:
        section |= _coefficients(finding.response, list(features), tier_names)
        section["offer_shares"] = shares_by_cell(finding, drivers, rows.cell)
    return Stage(section, ResponseModel.of(section))


def _outcome(values: pl.Series) -> Bools:
    if values.null_count():
        raise InputError(
            f'--outcome: "{values.name}" is empty in {count(values.null_count(), "row")}, first in '
            f"data row {values.is_null().arg_true()[0] + 1}. Write 0 for no purchase."
            " Remove rows whose outcome is not known."
        )
    bought = yes_no(values)
    if bought is None:
        some = ", ".join(map(str, values.unique().sort().head(5)))
        raise InputError(
            f'--outcome: "{values.name}" holds {some}. It must say who bought, '
            "as 0/1, yes/no or true/false."
        )
    return bought


def _offer(values: pl.Series) -> Floats:
    if values.dtype.is_numeric() or values.null_count() == len(values):
        return values.cast(pl.Float64).to_numpy()
    if (offered := yes_no(values.drop_nulls())) is not None:
        offer = np.full(len(values), np.nan)
        offer[values.is_not_null().to_numpy()] = offered
        return offer
    place = (values.cast(pl.Float64, strict=False).is_null() & values.is_not_null()).arg_max() or 0
    raise InputError(
        f'--offer: "{values.name}" holds "{values[place]}" in data row {place + 1}. Write offers '
        "as numbers (0.1 for 10% off, 0 for nothing), and leave a cell empty where it is unknown."
    )


def _categories(values: pl.Series) -> list[str]:
    """The distinct values as text, in the order of `codes`."""
    distinct = values.unique().sort(nulls_last=True)
    if len(distinct) > MOST_CATEGORIES:
        raise InputError(
            f'"{values.name}" has {len(distinct):,} different values and the limit for groups is '
            f"{MOST_CATEGORIES}. Merge them into fewer, or leave the column out."
        )
    return ["(empty)" if v is None else v if isinstance(v, str) else f"{v:.15g}" for v in distinct]


def _features(columns: Sequence[pl.Series]) -> dict[str, Floats]:
    """Numbers as given, with a flag where empty; text as a flag for each value but the first."""
    features: dict[str, Floats] = {}
    for values in columns:
        if values.dtype.is_numeric():
            features[values.name] = values.cast(pl.Float64).fill_null(0).to_numpy()
            if values.null_count():
                features[f"{values.name}=(empty)"] = values.is_null().cast(pl.Float64).to_numpy()
        else:
            names, code = _categories(values), codes(values)
            features |= {
                f"{values.name}={n}": np.where(code == k, 1.0, 0.0)
                for k, n in enumerate(names)
                if k
            }
    if len(features) > MOST_FEATURES:
        raise InputError(f"The features make over {MOST_FEATURES} columns. Name fewer.")
    return features


def _ranked(measures: dict[str, Floats], rows: Rows) -> dict[str, Ints]:
    """The recorded rows' ranks, which a few huge values cannot swamp."""
    return {name: quantile_bins(values, 50)[rows.seen] for name, values in measures.items()}


def _compare_arms(rows: Rows, earlier: dict[str, Floats]) -> tuple[Balance | None, list[Doubt]]:
    """Buyers alone differ between random arms too, so this needs some non-buyers' offers."""
    rates = np.array(rows.seen_rates())
    if not earlier or not rates.all():
        return None, []
    seen = rows.take(rows.seen)
    weight = 1 / rates[seen.bought.astype(int)]
    balance = check_balance(seen.offer, _ranked(earlier, rows), 0 * seen.cell, weight)
    return balance, [] if balance.worst is None else [Doubt("unlike arms", f'"{balance.worst}"')]


def _confounders(rows: Rows, drivers: Sequence[pl.Series]) -> list[Doubt]:
    """Shares may differ by a column that is no feature only if it does not also predict buying."""
    seen = rows.take(rows.seen)
    if not drivers or not len(seen.count):
        return []
    as_groups = [each if is_curve(each) else each.cast(pl.String) for each in drivers]
    level = level_of(seen.offer, offer_levels(seen.offer, seen.count))
    worst = check_balance(
        seen.bought.astype(np.float64), _ranked(_features(as_groups), rows), level
    ).worst
    return [] if worst is None else [Doubt("confounder", f'"{worst}"')]


def _fixed_by(rows: Rows, columns: Sequence[pl.Series]) -> Finding | None:
    """No answer, where the offer differs only between the groups of a column."""
    seen = rows.seen
    offers = pl.Series("offer", rows.offer[seen])
    for values in columns:
        pairs = pl.DataFrame({"group": values.filter(pl.Series(seen)), "offer": offers}).unique()
        if offers.n_unique() > 1 and not is_curve(values) and pairs["group"].is_unique().all():
            return Finding("unknown", (Doubt("rule", f'"{values.name}"'),))
    return None


def _coefficients(fit: Response, features: Sequence[str], tiers: Sequence[str]) -> Section:
    """β in the table's own units."""
    nothing = np.zeros((len(tiers), len(features)))
    intercepts = fit.log_odds(nothing, np.arange(len(tiers)), 0.0)
    slopes = fit.theta[len(tiers) : -1] / fit.scale.spread
    return {
        "intercepts": dict(zip(tiers, intercepts.tolist(), strict=True)),
        "coefficients": dict(zip(features, slopes.tolist(), strict=True)),
    }
