"""The response's section of model.json."""

from dataclasses import dataclass, field

from regulars.pipeline.handover import Section


@dataclass(frozen=True)
class ResponseModel:
    """The log-odds of buying are intercept + Σ coefficient·feature + sensitivity·offer."""

    verdict: str
    sensitivity: float | None = None
    tier_sensitivities: dict[str, float] = field(default_factory=dict)
    intercepts: dict[str, float] = field(default_factory=dict)  # by tier; from a table only
    coefficients: dict[str, float] = field(default_factory=dict)  # from a table only
    offer_range: tuple[float, float] | None = None
    window: int | None = None  # days; from a shop's files only

    @classmethod
    def of(cls, section: Section) -> "ResponseModel":
        levels = [level["offer"] for level in section["levels"]]
        return cls(
            section["verdict"],
            section["sensitivity"]["estimate"],
            {tier["name"]: tier["sensitivity"]["estimate"] for tier in section["tiers"]},
            section.get("intercepts", {}),
            section.get("coefficients", {}),
            (levels[0], levels[-1]) if levels else None,
            section.get("window"),
        )
