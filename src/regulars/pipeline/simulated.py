"""The commands that make simulated data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import polars as pl

from regulars import progress
from regulars.errors import InputError
from regulars.options.common import CommonOptions, SimulationOptions
from regulars.phrases import count, listing
from regulars.pipeline.output.model_file import plain
from regulars.pipeline.output.result import Result, as_json
from regulars.pipeline.settings import Settings
from regulars.simulation.repurchase import BuyerDesign, simulate_buyers
from regulars.simulation.response import simulate_response
from regulars.simulation.shop import ShopDesign, simulate_shop
from regulars.simulation.tiers import TierDesign, simulate_tiers

Simulated: TypeAlias = tuple[dict[str, pl.DataFrame], dict[str, Any]]
"""The tables by name, and the parameters that made them."""


def demo(**options: Any) -> Result:
    """Simulate a shop and `run` on it. The shop's input files are the tables under data/."""
    from regulars.pipeline.run import run

    settings = Settings.gather("demo", options)
    size, seed = settings[SimulationOptions].size, settings[CommonOptions].seed
    with progress.step("Simulating a shop"):
        shop = simulate_shop(ShopDesign(size=size, seed=seed))
    result = run(
        **shop.tables, margin=shop.design.margin, randomised=True, currency="USD", seed=seed
    )
    data = {f"data/{name}": table for name, table in shop.tables.items()}
    summary = result.summary | {"command": "demo", "simulated": _said("shop", size, shop.truth)}
    return replace(result, settings=settings, summary=summary, tables={**result.tables, **data})


def simulate(kind: str | None = None, **options: Any) -> Result:
    """Simulated input tables, in `.tables`, and their truth, in `summary["simulated"]["truth"]`."""
    settings = Settings.gather("simulate", options, kind=kind)
    kind = str(settings.values["kind"]).strip().lower()
    if kind not in KINDS:
        raise InputError(f'"{kind}" cannot be simulated. Give {listing(KINDS, "or")}.')
    size = settings[SimulationOptions].size
    with progress.step("Simulating"):
        tables, truth = KINDS[kind](size, settings[CommonOptions].seed)
    summary = {"simulated": _said("table" if "table" in tables else "shop", size, truth)}
    return Result(settings, summary, tables, files={"truth.json": as_json(plain(truth))})


def _said(what: str, size: int, truth: dict[str, Any]) -> dict[str, Any]:
    answer = f"This is a simulated {what} of {count(size, 'customer')}: nobody in it is real."
    return {"answer": answer, "truth": truth}


def _shop(size: int, seed: int) -> Simulated:
    shop = simulate_shop(ShopDesign(size=size, seed=seed))
    return shop.tables | {"truth": shop.customers}, shop.truth


def _tiers(size: int, seed: int) -> Simulated:
    table, truth = simulate_tiers(TierDesign(size=size, seed=seed))
    return {"table": table}, truth


def _response(size: int, seed: int) -> Simulated:
    table, truth = simulate_response(size, seed)
    return {"table": table}, truth


def _buyers(model: Any, names: tuple[str, ...], size: int, seed: int, **given: Any) -> Simulated:
    design = BuyerDesign(size=size, seed=seed, model=model, **given)
    buyers = simulate_buyers(design)
    truth = {
        "model": model,
        "params": {name: getattr(design, name) for name in names},
        "spend": dict(zip(("p", "q", "gamma"), design.spend, strict=True)),
        "later_days": design.future,
    }
    return {"orders": buyers.orders, "truth": buyers.truth}, truth


KINDS: dict[str, Callable[[int, int], Simulated]] = {
    "shop": _shop,
    "tiers": _tiers,
    "response": _response,
    "pareto-nbd": partial(_buyers, "pareto-nbd", ("r", "alpha", "s", "beta")),
    "bg-nbd": partial(_buyers, "bg-nbd", ("r", "alpha", "a", "b")),
    "mbg-nbd": partial(_buyers, "mbg-nbd", ("r", "alpha", "a", "b")),
    "ggompertz-nbd": partial(
        _buyers, "ggompertz-nbd", ("r", "alpha", "b", "s", "beta"), b=0.004, beta=2.0
    ),
}
