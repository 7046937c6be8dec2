"""Tier ladders: speed beside statsmodels and the mixed-integer program, and accuracy."""

import time

import numpy as np
import polars as pl
import statsmodels.api as sm
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import regulars
from benchmarks.measure import has_data, run_parts, table, timed
from regulars.options.reading import InterestOptions, ReadingOptions
from regulars.options.tiers import TierOptions, TierShopOptions
from regulars.pipeline.reading import load_shop
from regulars.pipeline.tiers import tier_shop
from regulars.simulation.shop import ShopDesign, simulate_shop
from regulars.simulation.tiers import MEASURES, TierDesign, simulate_tiers
from tests.tiers.exhaustive import best_log_likelihood

FOUR_TIERS = ((1, 2, 0, 1), (3, 2, 2, 1), (5, 4, 3, 3))
MILP_SECONDS = 30


def fit(rows, measures=2, **options):
    options = {"outcome": "bought", "by": MEASURES[:measures], "report": False} | options
    return regulars.fit_tiers(rows, **options).summary["tiers"]


def requires(summary):
    return [rung["requires"] for rung in summary["ladder"]]


def simulated_shop(**design):
    simulated = simulate_shop(ShopDesign(**design))
    tables = dict(simulated.tables)
    return load_shop(tables.pop("orders"), ReadingOptions(**tables)).shop, simulated.truth


def fit_shop(shop, seed=0, **options):
    return tier_shop(shop, TierShopOptions(), TierOptions(**options), InterestOptions(), seed)


def speed(options):
    beside_statsmodels(options.quick)
    beside_the_program(options.quick)
    inside_run(options.quick)


def beside_statsmodels(quick):
    def row(size):
        rows, truth = simulate_tiers(TierDesign(size=size, ladder=FOUR_TIERS, features=9))
        features = [name for name in rows.columns if name.startswith("x")]
        x, y = sm.add_constant(rows[features].to_numpy()), rows["bought"].to_numpy()
        _, theirs = timed(lambda: sm.Logit(y, x).fit(disp=False), repeats=3)
        found, ours = timed(lambda: fit(rows, 4, features=features, tiers=4, raw=True), repeats=3)
        exact = requires(found) == truth["requires"]
        return [size, ours, theirs, ours / theirs, 1e6 * ours / size, "yes" if exact else "no"]

    table(
        "Four planted tiers on four measures of ten levels, nine features, --raw",
        ["customers", "seconds", "one statsmodels logit", "ratio", "s per million", "recovered"],
        [row(size) for size in ([200_000] if quick else [200_000, 600_000, 2_000_000])],
    )


def beside_the_program(quick):
    def row(measures):
        design = TierDesign(size=503, ladder=((3,) * measures,), features=17 - measures)
        rows, options = simulate_tiers(design)[0], {"tiers": 2, "raw": True, "min_share": 0.2}
        searched, ours = timed(lambda: fit(rows, measures, **options), repeats=3)
        limit = 2 if quick else MILP_SECONDS
        solved, theirs = timed(
            lambda: fit(rows, measures, solver="milp", time_limit=limit, **options)
        )
        gap = "no bound" if solved["gap"] is None else solved["gap"]
        return [measures, ours, searched["optimality"], theirs, gap, theirs / ours]

    table(
        "The thesis's size: 503 simulated customers, 17 features, two tiers, --raw",
        ["measures", "search, seconds", "optimality", "MILP, seconds", "MILP's gap", "ratio"],
        [row(1), row(2)],
    )


def inside_run(quick):
    def row(size):
        shop, _ = simulated_shop(size=size)
        start = time.process_time()
        _, seconds = timed(lambda: fit_shop(shop))
        return [size, seconds, time.process_time() - start]

    table(
        "The whole stage on the simulated shop, with its evidence and bootstrap",
        ["customers", "seconds", "CPU seconds"],
        [row(size) for size in ([20_000] if quick else [20_000, 200_000, 1_000_000])],
    )


def exactness(options):
    def row(tiers, contrast):
        equal = proved = 0
        for seed in range(runs):
            design = TierDesign(
                size=1500, seed=seed, levels=7, ladder=((2, 1), (4, 4)), contrast=contrast
            )
            rows, _ = simulate_tiers(design)
            found = fit(rows, tiers=tiers, raw=True)
            equal += (
                abs(found["log_likelihood"] - best_log_likelihood(rows, MEASURES[:2], tiers)) < 1e-6
            )
            proved += found["optimality"] == "proved"
        return [tiers, contrast, runs, int(equal), proved]

    runs = 1 if options.quick else 5
    table(
        "--raw beside exhaustive search: 1,500 customers, two measures of seven levels",
        ["tiers", "step in log-odds", "problems", "equal", "proved"],
        [row(tiers, contrast) for tiers in (2, 3, 4) for contrast in (0.0, 0.2, 1.0)],
    )


def smooth_table(size, seed, curve):
    """Skewed counts that go together, and buying that rises smoothly with them."""
    rng = np.random.default_rng(seed)
    reviews, friends = rng.poisson(3 * rng.gamma(1, 1, size) * rng.gamma(2, 0.5, (2, size)))
    other = rng.normal(size=size)
    log_odds = curve(reviews) + curve(friends) / 2 + other / 2 - 1.5
    bought = rng.random(size) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame({"reviews": reviews, "friends": friends, "x1": other, "bought": bought})


def planted_table(size, seed, contrast):
    return simulate_tiers(TierDesign(size=size, seed=seed, contrast=contrast))[0]


def auto(options):
    kinds = {
        "none; the measures do nothing": (planted_table, 0.0),
        "none; a straight trend": (smooth_table, lambda count: 0.15 * count),
        "none; a square-root trend": (smooth_table, lambda count: 0.5 * np.sqrt(count)),
        "none; a trend that levels off": (smooth_table, lambda count: 2 * count / (count + 3)),
        "three, 0.5 apart in log-odds": (planted_table, 0.5),
        "three, 1 apart in log-odds": (planted_table, 1.0),
    }

    def row(kind, size):
        make, shape = kinds[kind]
        found = [
            len(fit(make(size, seed, shape), tiers="auto", bootstrap=0, seed=seed)["ladder"])
            for seed in range(runs)
        ]
        return [kind, size, *np.bincount(np.minimum(found, 4), minlength=5)[1:].tolist()]

    runs = 5 if options.quick else 50
    table(
        f"What --tiers auto finds in {runs} simulated tables",
        ["real tiers", "customers", "one tier", "two", "three", "more"],
        [row(kind, size) for kind in kinds for size in (1000, 5000)],
    )


def errors(options):
    def row(size, contrast):
        inside = []
        for seed in range(runs):
            rows, truth = simulate_tiers(TierDesign(size=size, seed=seed, contrast=contrast))
            found = fit(rows, seed=seed)
            names = [rung["name"] for rung in found["ladder"]]
            for c in found["coefficients"]:
                if c["term"] in ("x1", "x2", "x3"):
                    true = truth["slopes"][names.index(c["tier"])][0][int(c["term"][1]) - 1]
                    inside.append(abs(c["estimate"] - true) < 1.96 * c["standard_error"])
        return [size, contrast, len(inside), f"{np.mean(inside):.0%}"]

    runs = 5 if options.quick else 40
    table(
        "How often a slope is within 1.96 standard errors of the simulated truth",
        ["customers", "step in log-odds", "slopes", "within"],
        [row(size, contrast) for size in (1000, 10_000) for contrast in (0.0, 0.5, 1.0)],
    )


def shop(options):
    def row(size):
        exact = 0
        for seed in range(runs):
            simulated, truth = simulated_shop(size=size, seed=seed)
            exact += requires(fit_shop(simulated, seed, bootstrap=0).summary) == requires(truth)
        return [size, runs, exact]

    runs = 3 if options.quick else 20
    table(
        "The simulated shop's planted ladder, with the measures chosen among six",
        ["customers", "shops", "recovered exactly"],
        [row(size) for size in (5000, 10_000, 20_000, 50_000)],
    )


def highnote(options):
    if not has_data(options, "High Note"):
        return
    rows = pl.read_csv(options.data / "highnote/highnote.csv.gz")
    x, y = rows.drop("ID", "adopter").to_numpy(), rows["adopter"].to_numpy()
    by = ["lovedTracks", "subscriber_friend_cnt", "friend_cnt", "playlists"]

    def ladder(tiers):
        def chances(train, test):
            fitted = regulars.fit_tiers(
                rows[train], outcome="adopter", by=by, tiers=tiers, bootstrap=0, report=False
            )
            assert "ID" in fitted.summary["tiers"]["features"]["left_out"]
            return regulars.score(fitted, rows[test], report=False).customers["p_buy"]

        return chances

    def boosting(**settings):
        model = HistGradientBoostingClassifier(random_state=0, **settings)
        return lambda train, test: model.fit(x[train], y[train]).predict_proba(x[test])[:, 1]

    def logit(train, test):
        plain = sm.add_constant(x / x.std(axis=0))
        return sm.Logit(y[train], plain[train]).fit(disp=False).predict(plain[test])

    models = {
        "Regulars, three tiers": ladder(3),
        "Regulars, one tier": ladder(1),
        "Gradient boosting, scikit-learn's defaults": boosting(),
        "Gradient boosting, 300 slow trees of depth 4": boosting(
            max_iter=300, learning_rate=0.03, max_depth=4, early_stopping=False
        ),
        "One logit on the columns as given": logit,
    }
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(x, y))

    def row(name):
        held_out = [(y[test], models[name](train, test)) for train, test in folds]
        scores = [np.mean([f(*fold) for fold in held_out]) for f in (roc_auc_score, log_loss)]
        return [name, *(f"{score:.4f}" for score in scores)]

    table("High Note, five folds", ["model", "AUC", "log loss"], [row(name) for name in models])


if __name__ == "__main__":
    run_parts(__doc__, speed, exactness, auto, errors, shop, highnote)
