"""The held-out evidence as summary.json holds it."""

from dataclasses import asdict

import numpy as np

from regulars.arrays import Bools, Floats
from regulars.numerics import metrics
from regulars.pipeline.handover import Section
from regulars.pipeline.tiers.model import Rule
from regulars.tiers.fitted import log_chances
from regulars.tiers.trial import Trial
from regulars.tiers.verdict import Advantage

MODELS = {
    "tiers": "This ladder",
    "present_ladder": "The present ladder",
    "pooled_transformed": "One model, transformed features",
    "pooled": "One model, features as given",
    "no_social": "No social features",
    "majority": "The same guess for everyone",
}


def evidence(
    trial: Trial, rule: Rule, categories: tuple[str, ...], cutoff: float | None
) -> Section:
    """`rule` is the ladder that was learnt without the held-out customers."""
    if cutoff is None:
        cutoff = float(trial.chances["majority"][:, 0].sum())
    everyone = np.ones(len(trial.tier), dtype=bool)
    section: Section = {
        "trained_on": trial.trained_on,
        "cutoff": cutoff,
        **_among(trial, everyone, cutoff),
        "top_buys_more": trial.top_buys_more,
        "points": rule.points,
        "tiers": [
            {"name": name, "requires": rule.requires[k], **_among(trial, trial.tier == k, cutoff)}
            for k, name in enumerate(rule.names)
            if (trial.tier == k).any()
        ],
        "by_number_of_tiers": [
            {"tiers": tiers, "gain": over_one.gain} for tiers, over_one in trial.by_tiers.items()
        ],
    }
    if categories:
        chances, size = trial.chances["tiers"], len(categories) + 1
        likeliest = np.vstack([1 - chances.sum(axis=0), chances]).argmax(axis=0)
        counts = np.bincount(trial.chose.astype(int) * size + likeliest, minlength=size**2)
        section["choices"] = {
            "names": ["none", *categories],
            "actual_by_likeliest": counts.reshape(size, size).tolist(),
        }
    return section


def comparison(ours: Advantage) -> Section:
    """The ladder's held-out log-likelihood less a rival's, with a 95% interval."""
    return {
        "customers": ours.customers,
        "gain": ours.gain,
        "low": ours.gain - 1.96 * ours.error,
        "high": ours.gain + 1.96 * ours.error,
        "verdict": "alike" if not ours.is_clear else "better" if ours.gain > 0 else "worse",
    }


def _among(trial: Trial, among: Bools, cutoff: float) -> Section:
    chose = trial.chose[among]
    bought = chose > 0
    models = []
    for name in (name for name in MODELS if name in trial.chances):
        chances = trial.chances[name][:, among]
        chance = chances.sum(axis=0)
        false_rate, true_rate = metrics.roc(bought, chance, points=31)
        models.append(
            {
                "model": name,
                "label": MODELS[name],
                "auc": metrics.auc(bought, chance),
                "log_loss": -float(log_chances(chances, chose).mean()),
                "brier": metrics.brier(bought, chance),
                "accuracy": float(np.mean((chance >= 0.5) == bought)),
                "roc": {
                    "false_positive_rate": _listed(false_rate),
                    "true_positive_rate": _listed(true_rate),
                },
            }
        )
    chance = trial.chances["tiers"][:, among].sum(axis=0)
    bins = metrics.calibration(bought, chance, bins=int(np.clip(len(chance) // 30, 2, 10)))
    return {
        "customers": len(chose),
        "buying_rate": float(bought.mean()),
        "auc": models[0]["auc"],
        "log_loss": models[0]["log_loss"],
        "confusion": _confusion(metrics.confusion(bought, chance, cutoff)),
        "calibration": {
            "predicted": _listed(bins.predicted),
            "observed": _listed(bins.observed),
            "customers": bins.rows.tolist(),
        },
        "models": models,
    }


def _confusion(counts: metrics.Confusion) -> Section:
    def share(right: int, wrong: int) -> float | None:
        return right / (right + wrong) if right + wrong else None

    hit, alarm, miss, rejection = asdict(counts).values()
    return asdict(counts) | {
        "accuracy": share(hit + rejection, alarm + miss),
        "sensitivity": share(hit, miss),
        "specificity": share(rejection, alarm),
        "precision": share(hit, alarm),
    }


def _listed(values: Floats) -> list[float]:
    return [round(value, 4) for value in values.tolist()]
