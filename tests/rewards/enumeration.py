"""Random scenarios, and their best plans by trying every plan on the model's plain formulas."""

import numpy as np


def outcomes(scenario, prices):
    """Objective and cost of rewards of (tiers, plans) prices."""
    tiers, full = scenario["tier"], scenario["list_price"]
    everyone = sum(tier["customers"] for tier in tiers)
    unit_cost = 0 if scenario.get("objective") == "revenue" else scenario["unit_cost"]
    objective = cost = 0
    for k, tier in enumerate(tiers):
        q = prices[k]
        if k < len(tiers) - 1:
            j = -1 if scenario.get("structure") == "vip" else k + 1
            sigma = (tiers[j]["customers"] / everyone) ** scenario.get("sigma_power", 0.5)
            q = q - tier.get("influence", 0) * sigma * (q - prices[j])
        base, fall = tier["base"], tier["sensitivity"] * q
        units = {
            "linear": np.maximum(0, base - fall),
            "exponential": base * np.exp(-fall),
            "logistic": 1 / (1 + np.exp(fall - base)),
        }[scenario["demand"]] * tier["customers"]
        objective = objective + units * (prices[k] - unit_cost)
        cost = cost + units * (full - prices[k])
    return objective, cost


def allowed(scenario, prices, slack=1e-7):
    rewards = 1 - prices / scenario["list_price"]
    steps = np.diff(rewards, axis=0)
    excess = [np.abs(steps) - scenario.get("max_step", np.inf)]
    if scenario.get("ordered", True):
        excess.append(-steps)
    for tier, reward in zip(scenario["tier"], rewards, strict=True):
        excess.append(tier.get("min_reward", -np.inf) - reward)
        excess.append(reward - tier.get("max_reward", np.inf))
        excess.append(np.abs(reward - tier.get("fixed_reward", reward)))
    for rule in scenario.get("rule", []):
        over = np.array(rule["coefficients"]) @ prices - rule["bound"]
        excess.append({"<=": over, ">=": -over, "=": np.abs(over)}[rule.get("relation", "<=")])
    budget = scenario.get("budget", 1e300)
    excess.append((outcomes(scenario, prices)[1] - budget) / (budget + 1))
    return np.vstack(excess).max(axis=0) <= slack


def enumerated(scenario, steps=0):
    """The best objective, or None. A continuous price is tried at `steps` points."""
    full, options = scenario["list_price"], []
    for k, tier in enumerate(scenario["tier"]):
        if "fixed_reward" in tier:
            options.append([full * (1 - tier["fixed_reward"])])
        elif "price_range" in scenario and (k == 0 or "rewards" not in scenario):
            options.append(np.linspace(*scenario["price_range"], steps))
        else:
            options.append(full * (1 - np.array(scenario["rewards"])))
    prices = np.array(np.meshgrid(*options)).reshape(len(options), -1)
    objective = outcomes(scenario, prices)[0][allowed(scenario, prices, 1e-9)]
    return objective.max() if len(objective) else None


def random_scenario(seed, prices="listed", most_tiers=5):
    """`prices` is listed, mixed or continuous. Each kind of rule appears in some scenarios."""
    rng = np.random.default_rng(seed)
    size, shape = rng.integers(1, most_tiers + 1), rng.choice(["linear", "exponential", "logistic"])
    rewards = (rng.choice(60, rng.integers(2, 9), replace=False) / 100).tolist()
    tiers = []
    for k in range(size):
        slope = rng.uniform(0.01, 0.09)
        base = {"linear": slope * rng.uniform(50, 150), "exponential": np.exp(slope * 90)}
        tier = {
            "name": f"Tier {k}",
            "customers": int(rng.integers(1, 5000)),
            "base": float(base.get(shape, slope * rng.uniform(60, 120))),
            "sensitivity": slope,
            "influence": rng.uniform() * int(rng.integers(2)),
        }
        for key in ("min_reward", "max_reward", "fixed_reward"):
            if rng.random() < 0.06:
                tier[key] = int(rng.integers(50)) / 100
        tiers.append(tier)
    scenario = {
        "structure": str(rng.choice(["nested", "vip"])),
        "demand": str(shape),
        "objective": str(rng.choice(["profit", "revenue"])),
        "list_price": 100,
        "unit_cost": rng.uniform(0, 70),
        "sigma_power": float(rng.choice([0, 0.5, 1])),
        "ordered": bool(rng.integers(2)),
        "tier": tiers,
        "rule": [],
    }
    if prices != "continuous":
        scenario["rewards"] = rewards
    if prices != "listed":
        scenario["price_range"] = [40, int(rng.choice([100, 130]))]
    if rng.random() < 0.3:
        scenario["max_step"] = int(rng.integers(30)) / 100
    some_plan = 100 * (1 - rng.choice(rewards, size))
    if rng.random() < 0.6:
        scenario["budget"] = float(outcomes(scenario, some_plan)[1] * rng.uniform(0, 1.2))
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        row = rng.integers(-2, 3, size) if rng.integers(2) else rng.normal(size=size)
        relation = str(rng.choice(["<=", ">=", "="], p=[0.45, 0.45, 0.1]))
        if row.any():
            bound = float(row @ some_plan)
            scenario["rule"] += [
                {"coefficients": row.tolist(), "bound": bound, "relation": relation}
            ]
    return scenario
