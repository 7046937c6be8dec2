"""The figures of the stage's section of summary.json."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.options.tiers import TierOptions
from regulars.pipeline.handover import Section
from regulars.pipeline.tiers import wording
from regulars.pipeline.tiers.evidence import comparison, evidence
from regulars.pipeline.tiers.fitting import Columns
from regulars.pipeline.tiers.model import Rule, TierModel, rule_of
from regulars.pipeline.tiers.present import PresentLadder
from regulars.tiers.demand import block_diagonal
from regulars.tiers.plain import PlainFit
from regulars.tiers.stability import Bootstrap
from regulars.tiers.study import Study
from regulars.tiers.terms import in_plain_units

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_STABLE = 0.9  # share of customers who keep their tier


def buying(tier: Ints, chose: Ints, tiers: int) -> list[Section]:
    """For each tier, the customers that were fitted on and the share of them who bought."""
    sizes, buyers = (np.bincount(who, minlength=tiers).tolist() for who in (tier, tier[chose > 0]))
    return [
        {"buying_rate": bought / size if size else None, "fitted_customers": size}
        for bought, size in zip(buyers, sizes, strict=True)
    ]


def rungs(rule: Rule, tier: Ints, fitted: list[Section]) -> list[Section]:
    """`tier` is everyone's today, and `fitted` comes from `buying`."""
    sizes = np.bincount(tier, minlength=len(rule.names)).tolist()
    return [now | then for now, then in zip(_sizes(rule, sizes), fitted, strict=True)]


def of_scoring(model: TierModel, sizes: list[int]) -> Section:
    """`sizes` counts the customers in each tier."""
    ladder = _sizes(model.rule, sizes)
    section = {"answer": wording.scored(ladder), "notes": [], "ladder": ladder}
    return section | _counting(model)


def of_plain_fit(plain: PlainFit, model: TierModel, options: TierOptions) -> Section:
    errors = _errors(model, block_diagonal(plain.covariance))
    errors[plain.separated] = 0
    return _fit(model, options, plain.log_likelihood, plain.found.gap) | {
        "optimality": "proved" if plain.found.proved else "best found",
        "raw": True,
        "separated": [model.rule.names[k] for k in np.flatnonzero(plain.separated)],
        "standard_errors": "given the ladder",
        "coefficients": _coefficients(model, errors, None),
    }


def of_study(
    studied: Study,
    model: TierModel,
    columns: Columns,
    features: Sequence[int],
    options: TierOptions,
) -> Section:
    learnt, trial, resampled = studied.learnt, studied.trial, studied.bootstrap
    measures = columns.names(learnt.fitted.measures)
    errors = _errors(model, learnt.demand.covariance())
    draws = None
    if resampled:
        draws = resampled.coefficients @ in_plain_units(model.terms).T
        errors = np.maximum(errors, draws.std(axis=0, ddof=1))
    tested = rule_of(trial.learnt.fitted.ladder, columns.names(trial.learnt.fitted.measures))
    section: Section = _fit(model, options, learnt.demand.log_likelihood, learnt.gap) | {
        # Features, shrinkage and candidates were chosen greedily, whatever the last search proved.
        "optimality": "best found",
        "raw": False,
        "thresholds_mark": "steps" if learnt.recipe.has_steps else "buying rates",
        "choices_from": trial.trained_on + len(trial.chose),
        "difference": comparison(trial.by_tiers[len(model.rule.names)]),
        "evidence": evidence(trial, tested, model.categories, options.cutoff),
        "stability": resampled and _stability(resampled, model.rule, measures),
        "rounding": studied.rounding
        and {
            "log_likelihood_cost": studied.rounding.log_likelihood,
            "customers": studied.rounding.customers,
            "share_moved": studied.rounding.moved,
            "unrounded": list(rule_of(studied.rounding.unrounded, measures).requires),
        },
        "shrinkage": learnt.demand.shrinkage,
        "standard_errors": "include the search" if resampled else "given the ladder",
        "coefficients": _coefficients(model, errors, draws),
    }
    used = section["features"]["used"]
    section["features"]["dropped"] = [
        n for n in dict.fromkeys(columns.names(features)) if n not in used
    ]
    if "present_ladder" in trial.chances:
        section["present"] = {"proposed_is": comparison(trial.advantage_over("present_ladder"))}
    return section


def moves(
    present: PresentLadder, now: Ints, proposed: Rule, tier: Ints, fitted: list[Section]
) -> Section:
    """The present ladder today, and the customers in each present (row) and proposed tier."""
    shape = len(present.rule.names), len(proposed.names)
    counts = np.bincount(now.astype(int) * shape[1] + tier, minlength=np.prod(shape)).reshape(shape)
    return {
        "ladder": [
            rung | {"reward": present.rewards[k]}
            for k, rung in enumerate(rungs(present.rule, now, fitted))
        ],
        "window_days": present.window_days,
        "points": present.rule.points,
        "moves": counts.tolist(),
        "up": int(np.triu(counts, 1).sum()),
        "down": int(np.tril(counts, -1).sum()),
        "same": int(np.trace(counts)),
    }


def _counting(model: TierModel) -> Section:
    rule = model.rule
    return {"points": rule.points, "how_counted": wording.how_counted(rule, model.window_days)}


def _sizes(rule: Rule, sizes: list[int]) -> list[Section]:
    return [
        {
            "name": name,
            "requires": needs,
            "in_words": wording.requirement(needs),
            "customers": size,
            "share": size / max(sum(sizes), 1),
        }
        for name, needs, size in zip(rule.names, rule.requires, sizes, strict=True)
    ]


def _fit(
    model: TierModel, options: TierOptions, log_likelihood: float, gap: float | None
) -> Section:
    return {
        "log_likelihood": log_likelihood,
        "tiers_asked": options.tiers,
        "rule": options.rule,
        "measures": model.rule.measures,
        **_counting(model),
        "categories": list(model.categories),
        "solver": options.solver,
        "gap": gap,
        "features": {"used": list(dict.fromkeys(source.column for source in model.inputs))},
    }


def _errors(model: TierModel, covariance: Floats) -> Floats:
    """Standard errors in the units of the terms, shaped like the coefficients."""
    tiers, choices, terms = model.coefficients.shape
    change = np.kron(np.eye(tiers * choices), in_plain_units(model.terms))
    variance = ((change @ covariance) * change).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(variance, 0)).reshape(tiers, choices, terms))


def _coefficients(model: TierModel, errors: Floats, draws: Floats | None) -> list[Section]:
    """Log-odds per unit of each term. `spread` is the term's standard deviation."""
    estimates = model.coefficients @ in_plain_units(model.terms).T
    labels = ["intercept", *(wording.term(t, model.inputs[t.feature].label) for t in model.terms)]
    spreads = [None, *(term.spread for term in model.terms)]
    quantiles = None if draws is None else np.quantile(draws, _QUANTILES, axis=0)
    return [
        {
            "tier": model.rule.names[k],
            "category": model.categories[c] if model.categories else None,
            "term": labels[t],
            "estimate": float(estimates[k, c, t]),
            "standard_error": float(errors[k, c, t]) or None,
            "spread": spreads[t],
            "quantiles": None if quantiles is None else quantiles[:, k, c, t].tolist(),
        }
        for k, c, t in np.ndindex(estimates.shape)
    ]


def _stability(resampled: Bootstrap, rule: Rule, measures: list[str]) -> Section:
    rules = [rule_of(ladder, measures) for ladder in resampled.ladders]
    thresholds = []
    for k, tier in enumerate(rule.names[1:], start=1):
        for name in dict.fromkeys(name for other in (rule, *rules) for name in other.asked):
            # Totals under other points are on another scale.
            found = Counter(
                other.requires[k].get(name) for other in rules if other.points == rule.points
            )
            values = sorted(found, key=lambda value: -np.inf if value is None else value)
            thresholds.append(
                {
                    "tier": tier,
                    "measure": name,
                    "chosen": rule.requires[k].get(name),
                    "values": values,
                    "shares": [found[value] / len(rules) for value in values],
                }
            )
    return {
        "resamples": len(rules),
        "customers": resampled.customers,
        "same_ladder": sum(other == rule for other in rules) / len(rules),
        "same_tier": float(resampled.agreement.mean()),
        "stable": round(float(resampled.agreement.mean()), 2) >= _STABLE,
        "thresholds": thresholds,
    }
