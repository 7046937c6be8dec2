"""A summary's plain sentences under their headings, as the terminal prints them."""

from typing import Any

TITLES = {
    "simulated": "Simulated data",
    "spark": "Spark",
    "input": "Data",
    "history": "History",
    "changes": "Since the earlier run",
    "forecast": "Who will buy again",
    "tiers": "Tiers",
    "response": "Response to a discount",
    "rewards": "Rewards",
    "experiment": "Experiment",
    "actions": "Suggested actions",
}


def sentences(summary: dict[str, Any]) -> dict[str, list[str]]:
    said = {}
    for name, title in TITLES.items():
        if reason := summary.get("skipped", {}).get(name):
            said[title] = [f"Skipped. {reason}"]
        elif section := summary.get(name):
            lines = [section.get("answer"), section.get("trust"), *section.get("notes", ())]
            said[title] = [line for line in [*lines, section.get("next")] if line]
    return said
