import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import regulars
from regulars.errors import InputError, NotEnoughData
from regulars.numerics.logit import sigmoid
from regulars.simulation.tiers import TierDesign, simulate_tiers

TABLE, TRUTH = simulate_tiers(TierDesign(size=4000, contrast=1.5))
SMALL = TABLE.head(600)


def fit(table=TABLE, **options):
    defaults = {"outcome": "bought", "by": "reviews,friends", "bootstrap": 0, "report": False}
    result = regulars.fit_tiers(table, **defaults | options)
    json.dumps(result.summary, allow_nan=False)
    assert result.customers["p_buy"].is_between(0, 1).sum() == len(table)
    return result


def section(table=TABLE, **options):
    return fit(table, **options).summary["tiers"]


def requires(found):
    return [rung["requires"] for rung in found["ladder"]]


def drawn(log_odds, **columns):
    luck = np.random.default_rng(99).random(len(log_odds))
    return pl.DataFrame({**columns, "bought": luck < sigmoid(log_odds)})


@pytest.fixture(scope="module")
def planted():
    return fit(bootstrap=10)


def test_a_planted_ladder_is_recovered_and_called_real(planted):
    found = planted.summary["tiers"]
    assert requires(found) == TRUTH["requires"]
    assert [rung["customers"] for rung in found["ladder"]] == TRUTH["customers"]
    assert found["trust"].startswith("The tiers really behave differently")
    assert found["stability"]["same_ladder"] >= 0.8
    assert found["optimality"] == "best found"


def test_slopes_are_within_three_standard_errors_of_the_truth(planted):
    slopes = [c for c in planted.summary["tiers"]["coefficients"] if c["term"].startswith("x")]
    assert len(slopes) == 9
    for c in slopes:
        true = TRUTH["slopes"][["Member", "Silver", "Gold"].index(c["tier"])][0]
        assert abs(c["estimate"] - true[int(c["term"][1]) - 1]) < 3 * c["standard_error"] < 0.4


def test_each_row_says_what_it_lacks_for_the_next_tier(planted):
    assert planted.customers.columns == ["tier", "p_buy", "lacks"]
    rows = TABLE.hstack(planted.customers)
    lacks = {(r, f): words for r, f, words in rows.select("reviews", "friends", "lacks").rows()}
    assert lacks[1, 0] == "1 more review and 3 more friends"
    assert lacks[9, 5] == "1 more friend"
    assert lacks[5, 6] is None


def test_the_evidence_sets_the_ladder_beside_every_baseline(planted):
    evidence = planted.summary["tiers"]["evidence"]
    loss = {model["model"]: model["log_loss"] for model in evidence["models"]}
    assert loss["tiers"] < min(loss["pooled"], loss["pooled_transformed"])
    assert max(loss["pooled"], loss["pooled_transformed"]) < loss["no_social"] < loss["majority"]
    assert evidence["customers"] + evidence["trained_on"] == len(TABLE)
    assert sum(tier["customers"] for tier in evidence["tiers"]) == evidence["customers"]


def test_a_higher_cutoff_calls_fewer_customers_buyers():
    low, high = (section(SMALL, cutoff=c)["evidence"]["confusion"] for c in (0.2, 0.7))
    assert low["sensitivity"] > high["sensitivity"]
    assert low["specificity"] < high["specificity"]


def test_held_out_customers_show_that_many_noisy_features_foretell_nothing():
    rng = np.random.default_rng(0)
    noise = {f"n{j}": rng.normal(size=600) for j in range(18)}
    table = drawn(np.zeros(600), reviews=SMALL["reviews"], friends=SMALL["friends"], **noise)
    found = section(table, select_features=False)
    assert found["evidence"]["auc"] < 0.6
    assert found["difference"]["verdict"] != "better"


def test_scoring_the_same_table_equals_the_fit(planted, tmp_path):
    planted.save(tmp_path)
    assert regulars.score(tmp_path / "model.json", TABLE).customers.equals(planted.customers)


def test_row_order_changes_nothing(planted):
    backwards = fit(TABLE.reverse(), bootstrap=10)
    assert backwards.summary["tiers"] == planted.summary["tiers"]
    assert backwards.customers.reverse().equals(planted.customers)


def test_raw_coefficients_and_errors_are_those_of_statsmodels_in_each_tier():
    result = fit(raw=True)
    found, total = result.summary["tiers"], 0
    for name in ("Member", "Silver", "Gold"):
        rows = TABLE.filter(result.customers["tier"] == name)
        x = sm.add_constant(rows.drop("bought").to_numpy())
        theirs = sm.Logit(rows["bought"].to_numpy(), x).fit(disp=False)
        ours = [c for c in found["coefficients"] if c["tier"] == name]
        assert [c["estimate"] for c in ours] == pytest.approx(theirs.params, abs=1e-4)
        assert [c["standard_error"] for c in ours] == pytest.approx(theirs.bse, rel=1e-3)
        total += theirs.llf
    assert found["log_likelihood"] == pytest.approx(total)


@pytest.mark.parametrize("raw", [True, False])
def test_both_solvers_give_the_same_ladder(raw):
    table, _ = simulate_tiers(
        TierDesign(size=150, levels=4, ladder=((2,),), features=1, contrast=2)
    )
    searched, solved = (
        section(table, by="reviews", tiers=2, raw=raw, solver=s) for s in ("search", "milp")
    )
    assert requires(solved) == requires(searched)
    assert solved["log_likelihood"] == pytest.approx(searched["log_likelihood"], abs=1e-3)
    assert solved["gap"] < 1e-3


def test_auto_finds_the_planted_number_of_tiers():
    assert requires(section(tiers="auto")) == TRUTH["requires"]


@pytest.mark.parametrize("seed", range(4))
def test_a_smooth_curve_is_not_taken_for_tiers(seed):
    reviews = np.random.default_rng(seed).negative_binomial(1, 0.15, 3000)
    table = drawn(0.6 * np.sqrt(reviews) - 2, reviews=reviews)
    assert requires(section(table, by="reviews", tiers="auto")) == [{}]
    fixed = section(table, by="reviews")
    assert fixed["trust"].startswith("The tiers show no clear difference")
    assert fixed["next"].startswith("Use the ladder")
    assert fixed["thresholds_mark"] == "buying rates"
    assert np.diff([rung["buying_rate"] for rung in fixed["ladder"]]).min() > 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_ladder_on_six_skewed_measures_is_recovered(seed):
    measures = np.random.default_rng(seed).lognormal(2, 1, (6, 30_000)).round(1)
    ladder = np.array([[3, 0, 3, 0, 0, 0], [5, 0, 10, 5, 0, 2]])
    tier = (measures >= ladder[..., None]).all(axis=1).sum(axis=0)
    found = section(drawn(tier - 2.0, **dict(zip("abcdef", measures, strict=True))), by=[*"abcdef"])
    assert requires(found) == [{}, {"a": 3, "c": 3}, {"a": 5, "c": 10, "d": 5, "f": 2}]


def test_a_ladder_on_a_measure_that_does_nothing_is_advised_against():
    found = section(drawn(TABLE["x1"].to_numpy(), **TABLE.drop("bought").to_dict()))
    assert found["next"].startswith("Do not publish")


def test_tiers_that_differ_only_in_a_slope_are_found():
    reviews, x = TABLE["reviews"].to_numpy(), TABLE["x1"].to_numpy()
    found = section(
        drawn(np.where(reviews >= 6, x, -x), reviews=reviews, x=x), by="reviews", tiers=2
    )
    assert requires(found) == [{}, {"reviews": 6}]


def test_rounding_reports_its_cost_and_the_exact_threshold():
    spend = np.random.default_rng(0).integers(0, 300, 6000)
    found = section(drawn(np.where(spend >= 137, 2.0, -2.0), spend=spend), by="spend", tiers=2)
    assert requires(found)[1]["spend"] in (120, 150)
    assert found["rounding"]["unrounded"] == [{}, {"spend": 137}]
    assert found["rounding"]["log_likelihood_cost"] > 100


def test_planted_points_are_recovered():
    reviews, friends = TABLE["reviews"].to_numpy(), TABLE["friends"].to_numpy()
    table = drawn(
        np.where(2 * reviews + friends >= 15, 1.5, -1.5), reviews=reviews, friends=friends
    )
    result = fit(table, rule="hyperplane", tiers=2, bootstrap=3)
    found = result.summary["tiers"]
    assert (found["points"], requires(found)) == (
        {"reviews": 2, "friends": 1},
        [{}, {"points": 15}],
    )
    assert result.customers.filter(2 * reviews + friends == 12)["lacks"][0] == "3 more points"


def test_a_choice_among_categories_gets_a_chance_for_each():
    table, truth = simulate_tiers(TierDesign(size=5000, categories=2, contrast=1.5))
    result = fit(table)
    assert requires(result.summary["tiers"]) == truth["requires"]
    for name in ("books", "games"):
        share = (table["bought"] == name).mean()
        assert result.customers[f"p_buy_{name}"].mean() == pytest.approx(share, abs=0.005)


def test_backward_selection_keeps_what_matters_and_drops_noise():
    table = drawn(TABLE["x1"].to_numpy(), **TABLE.drop("bought").to_dict())
    assert section(table)["features"]["used"] == ["x1"]


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), (False, True), (" N", "y ")])
def test_every_spelling_of_the_outcome_gives_the_same_fit(words):
    spelt = SMALL.with_columns(bought=pl.Series(words).gather(SMALL["bought"]))
    assert fit(spelt).customers.equals(fit(SMALL).customers)


@pytest.mark.parametrize("name", ["ID", "customerId", "Account No", "serial"])
@pytest.mark.parametrize("raw", [True, False])
def test_an_id_that_gives_the_outcome_away_is_not_a_feature(name, raw):
    found = section(SMALL.sort("bought").with_row_index(name, 1000), raw=raw, tiers=2)
    assert found["features"]["left_out"] == {name: "looks like an identifier"}


def test_text_and_missing_cells_carry_their_signal():
    rng = np.random.default_rng(0)
    region, is_missing = (
        rng.choice(["north", "North ", "south", "east"], 4000),
        rng.random(4000) < 0.3,
    )
    age = pl.Series(rng.integers(18, 80, 4000)).set(pl.Series(is_missing), None)
    log_odds = 1.5 * (region == "south") - 1.0 * is_missing
    found = section(
        drawn(log_odds, reviews=TABLE["reviews"], region=region, age=age), by="reviews", tiers=1
    )
    estimates = {c["term"]: c["estimate"] for c in found["coefficients"]}
    assert estimates["region = south"] == pytest.approx(1.5, abs=0.25)
    assert estimates["age is missing"] == pytest.approx(-1.0, abs=0.25)


@pytest.mark.parametrize("raw", [True, False])
def test_constant_and_duplicate_columns_change_nothing(raw):
    padded = SMALL.with_columns(same=7, again=pl.col("x1"), empty=pl.lit(None, pl.Float64))
    with_them, without = (section(table, raw=raw, tiers=2) for table in (padded, SMALL))
    assert set(with_them["features"]["left_out"]) == {"same", "empty"}
    assert requires(with_them) == requires(without)
    assert with_them["log_likelihood"] == pytest.approx(without["log_likelihood"], abs=1e-3)


@pytest.mark.parametrize(("raw", "note"), [(True, "exactly"), (False, "gives the outcome away")])
def test_separation_gives_a_finite_fit_and_a_warning(raw, note):
    found = section(SMALL.with_columns(paid=pl.col("bought") * 30), raw=raw, tiers=2)
    assert note in " ".join(found["notes"])


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_share_that_is_only_just_possible_is_met(seed):
    found = section(
        SMALL.with_columns(reviews=pl.int_range(600) % 3), by="reviews", min_share=1 / 3, seed=seed
    )
    assert [rung["customers"] for rung in found["ladder"]] == [200, 200, 200]


def test_column_names_match_in_any_case():
    result = fit(SMALL.rename(str.upper))
    assert result.customers["p_buy"].equals(fit(SMALL).customers["p_buy"])
    assert regulars.score(result, SMALL).customers.equals(result.customers)


def test_rows_with_no_outcome_get_a_tier_but_are_not_fitted():
    found = section(SMALL.with_columns(pl.when(pl.col("x1") < 1).then("bought")))
    assert found["fitted_customers"] == (SMALL["x1"] < 1).sum()
    assert sum(rung["customers"] for rung in found["ladder"]) == len(SMALL)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SMALL.head(30), "at least 60 customers"),
        (SMALL.with_columns(bought=pl.int_range(600) < 4), "4 went on to buy"),
        (SMALL.with_columns(reviews=1, friends=0), "too many have the same values"),
    ],
)
def test_a_table_that_cannot_answer_says_why(table, message):
    with pytest.raises(NotEnoughData, match=message):
        fit(table)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SMALL, {"by": "review"}, 'Did you mean "reviews"'),
        (SMALL, {"by": "bought"}, "is the outcome"),
        (SMALL, {"by": "a,b,c,d,e,f,g"}, "Keep up to 6"),
        (SMALL, {"min_share": 0.4}, "Lower --min-share or --tiers"),
        (SMALL, {"raw": True, "tiers": "auto"}, "needs a number"),
        (SMALL, {"outcome": "x1"}, "Write 0/1"),
        (SMALL.with_columns(friends=pl.lit("many")), {}, 'row 1 below the header has "many"'),
        (pl.concat([TABLE] * 6), {"solver": "milp"}, "Use --solver search"),
    ],
)
def test_bad_input_gets_its_remedy(table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, **options)


def test_a_real_ladder_whose_top_tier_buys_least_is_not_to_be_published():
    found = section(TABLE.with_columns(bought=pl.col("bought") == 0))
    assert found["difference"]["verdict"] == "better"
    assert found["next"].startswith("Do not publish")


def test_flags_and_kinds_are_features_though_named_like_identifiers():
    rng = np.random.default_rng(0)
    member, account = rng.integers(0, 2, 2000), rng.choice(["free", "paid"], 2000)
    columns = {"reviews": rng.poisson(3, 2000), "member": member, "account": account}
    table = drawn(member - 1.0 * (account == "free"), **columns, user=rng.integers(0, 10**9, 2000))
    features = section(table, by="reviews", tiers=1)["features"]
    assert features["used"] == ["member", "account"]
    assert list(features["left_out"]) == ["user"]


def test_raw_gives_each_of_thirty_regions_its_coefficient():
    region = np.resize([f"region {k}" for k in range(30)], len(TABLE))
    table = TABLE.with_columns(region=region)
    found = section(table, features="region", tiers=1, raw=True)
    rates = table.select(pl.mean("bought").over("region"))["bought"].to_numpy()
    chances = np.where(table["bought"], rates, 1 - rates)
    assert found["log_likelihood"] == pytest.approx(np.log(chances).sum())


@pytest.mark.parametrize("stray", [99_999, -99_999])
def test_a_few_stray_values_do_not_hide_a_feature(stray):
    rng = np.random.default_rng(0)
    age, reviews = rng.normal(40, 10, 2000), rng.poisson(3, 2000)
    clean = drawn((age - 40) / 10, age=age, reviews=reviews)
    dirty = clean.with_columns(age=np.where(np.arange(2000) < 8, stray, age))
    before, after = (fit(t, by="reviews", tiers=1).customers["p_buy"][8:] for t in (clean, dirty))
    assert (before - after).abs().mean() < 0.03


def test_large_steps_among_few_customers_are_called_real():
    verdicts = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        reviews, friends, x = rng.poisson(3, 1200), rng.poisson(2, 1200), rng.normal(size=1200)
        tier = 1 * ((reviews >= 3) & (friends >= 1)) + ((reviews >= 5) & (friends >= 3))
        table = drawn(-1.5 + 1.3 * tier + x * (1 - tier), reviews=reviews, friends=friends, x=x)
        verdicts.append(section(table)["difference"]["verdict"])
    assert verdicts.count("better") >= 9


def test_a_smooth_curve_that_is_not_a_logits_is_no_ladder():
    rng = np.random.default_rng(6)
    reviews, x = rng.negative_binomial(1, 0.2, 20_000), rng.normal(size=20_000)
    table = drawn(3 * np.tanh(-1 + 0.2 * reviews + 0.5 * x), reviews=reviews, x=x)
    assert requires(section(table, by="reviews", tiers="auto")) == [{}]


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_four_idle_measures_do_not_hide_a_ladder_among_few_customers(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(2, 2, 2000), (5, 2000))
    spend, x = rng.lognormal(4, 1, 2000).round(), rng.normal(size=2000)
    tier = 1 * ((counts[0] >= 2) & (spend >= 30)) + ((counts[0] >= 6) & (spend >= 80))
    columns = dict(zip("abcde", counts, strict=True)) | {"spend": spend}
    table = drawn(-1.5 + tier + x * (0.8 - 0.6 * tier), **columns, x=x)
    among_six, among_two = (
        fit(table, by=by).customers["tier"] for by in (list(columns), "a,spend")
    )
    assert (among_six == among_two).mean() > 0.97


def test_empty_cells_in_a_measure_are_counted_in_a_note():
    table = TABLE.with_columns(reviews=pl.when(pl.int_range(pl.len()) >= 40).then("reviews"))
    assert (
        '"reviews" is empty in 40 rows, where it counts toward no tier.' in section(table)["notes"]
    )
