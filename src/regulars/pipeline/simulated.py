"""The commands that make simulated data."""

from dataclasses import replace
from typing import Any

from regulars import progress
from regulars.options.common import CommonOptions, SimulationOptions
from regulars.phrases import count
from regulars.pipeline.output.result import Result
from regulars.pipeline.settings import Settings
from regulars.simulation.shop import ShopDesign, simulate_shop


def demo(**options: Any) -> Result:
    """Simulate a shop and `run` on it. The shop's input files are the tables under data/."""
    from regulars.pipeline.run import run

    settings = Settings.gather("demo", options)
    size, seed = settings[SimulationOptions].size, settings[CommonOptions].seed
    with progress.step("Simulating a shop"):
        shop = simulate_shop(ShopDesign(size=size, seed=seed))
    result = run(**shop.tables, margin=shop.design.margin, randomised=True, seed=seed)
    said = {
        "answer": f"This is a simulated shop of {count(size, 'customer')}: nobody in it is real.",
        "truth": shop.truth,
    }
    data = {f"data/{name}": table for name, table in shop.tables.items()}
    summary = result.summary | {"command": "demo", "simulated": said}
    return replace(result, settings=settings, summary=summary, tables={**result.tables, **data})
