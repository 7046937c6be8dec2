"""`regulars tiers`: a ladder for any table with a row for each customer."""

from dataclasses import replace

import numpy as np
import polars as pl

from regulars.errors import InputError
from regulars.numerics.ordering import order_by_content
from regulars.options.declare import Names
from regulars.options.tiers import TierOptions, TierTableOptions
from regulars.pipeline.columns import column
from regulars.pipeline.handover import Stage
from regulars.pipeline.tiers import summary, wording
from regulars.pipeline.tiers.fitting import (
    Columns,
    check_features,
    counts_of,
    milp_of,
    no_ladder,
    task_of,
)
from regulars.pipeline.tiers.inputs import (
    Features,
    Input,
    check_numbers,
    usable_features,
)
from regulars.pipeline.tiers.model import TierModel, model_of
from regulars.pipeline.tiers.outcome import check_enough, read_outcome
from regulars.pipeline.tiers.standing import standing
from regulars.tiers.customers import Customers
from regulars.tiers.plain import fit_plain
from regulars.tiers.solve import Wanted, find_ladder
from regulars.tiers.study import study
from regulars.tiers.trial import Rivals


def tier_table(
    table: pl.DataFrame, asked: TierTableOptions, options: TierOptions, seed: int
) -> Stage[TierModel]:
    asked = _checked(table, asked, options)
    by = asked.by
    outcome = read_outcome(table[asked.outcome])
    check_enough(outcome.chose[outcome.chose >= 0], raw=asked.raw)
    usable = _features(table, asked)
    choices = max(len(outcome.categories), 1)
    check_features(len(usable.inputs), choices)

    columns = Columns(tuple(dict.fromkeys([*usable.inputs, *map(Input, by)])))
    values = [source.values(table) for source in columns.inputs]
    rows = order_by_content([*values, outcome.chose])
    customers = Customers(values, outcome.chose, rows[outcome.chose[rows] >= 0], choices)
    features, measures = tuple(range(len(usable.inputs))), columns.of(by)
    milp = milp_of(options, len(customers))
    if asked.raw:
        wanted = Wanted(counts_of(options)[0], options.rule == "hyperplane", rounded=False)
        plain = fit_plain(
            customers, features, measures, wanted, options.min_share, milp or find_ladder
        )
        if plain is None:
            raise no_ladder(by, options)
        model = model_of(plain.fitted, columns.inputs, outcome.categories)
        section = summary.of_plain_fit(plain, model, options)
    else:
        social = asked.social or by
        rivals = Rivals(
            [j for j in features if columns.inputs[j].column in social],
            columns.of([name for name in by if name not in social]),
        )
        task = task_of(features, [measures], options, seed, choose=False)
        studied = study(customers, task, counts_of(options), rivals, options.bootstrap, milp)
        if studied is None:
            raise no_ladder(by, options)
        model = model_of(studied.learnt.fitted, columns.inputs, outcome.categories)
        section = summary.of_study(studied, model, columns, features, options)

    tier = model.rule.tier_of(table)
    fitted = summary.buying(tier[customers.rows], customers.chose(), len(model.rule.names))
    ladder = summary.rungs(model.rule, tier, fitted)
    section = {"ladder": ladder, **section, "fitted_customers": len(customers)}
    section["features"]["left_out"] = usable.left_out
    notes = wording.on_table(asked.outcome, outcome, usable.left_out)
    notes += wording.on_empty({name: table[name].null_count() for name in model.rule.measures})
    return Stage(wording.explained(section, notes), model, _columns(model, table))


def score_table(model: TierModel, table: pl.DataFrame) -> Stage[TierModel]:
    for name in model.rule.measures:
        check_numbers(column(table, name, "The model"), "a measure of the ladder")
    for source in model.inputs:
        cells = column(table, source.column, "The model")
        if source.level is None:
            check_numbers(cells, "a feature of the model")
    sizes = np.bincount(model.rule.tier_of(table), minlength=len(model.rule.names))
    return Stage(summary.of_scoring(model, sizes.tolist()), model, _columns(model, table))


def _columns(model: TierModel, table: pl.DataFrame) -> pl.DataFrame:
    chances = model.chances(table)
    stands = standing(model.rule, table)
    each = {f"p_buy_{name}": chances[c] for c, name in enumerate(model.categories)}
    bought = pl.DataFrame({"p_buy": np.minimum(chances.sum(axis=0), 1), **each})
    return stands.select("tier", *bought, "lacks")


def _checked(
    table: pl.DataFrame, asked: TierTableOptions, options: TierOptions
) -> TierTableOptions:
    """The same options, with each column named once and as the table spells it."""

    def spelt(names: Names, option: str) -> Names:
        return tuple(dict.fromkeys(column(table, name, option).name for name in names))

    if not asked.by:
        raise InputError("Say which columns the tiers may ask for, such as --by reviews,friends.")
    if asked.raw and options.tiers == "auto":
        raise InputError("--raw holds no customers out, so it needs a number, such as --tiers 3.")
    outcome = column(table, asked.outcome, "--outcome").name
    by, features = spelt(asked.by, "--by"), spelt(asked.features, "--features")
    if outcome in (*by, *features):
        raise InputError(
            f'"{outcome}" is the outcome, so it cannot be in --by or --features. Remove it.'
        )
    for name in by:
        check_numbers(table[name], "in --by")
    social = spelt(asked.social, "--social")
    return replace(asked, outcome=outcome, by=by, features=features, social=social)


def _features(table: pl.DataFrame, asked: TierTableOptions) -> Features:
    names = asked.features or [name for name in table.columns if name != asked.outcome]
    return usable_features(table, names, asked.features + asked.by, raw=asked.raw)
