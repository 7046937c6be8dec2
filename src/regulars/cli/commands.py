"""Each command: its Python function, its arguments, what it is for and an example."""

from regulars.cli.command import Argument, Command

_ORDERS = Argument("ORDERS", "Order exports (CSV, TSV, xlsx or Parquet), or a folder.", many=True)
_TABLE = Argument("TABLE", "A table with one row per customer.")

COMMANDS = (
    Command(
        "demo",
        "demo",
        "Simulate a shop and run the whole job on it.",
        "--size 5000",
    ),
    Command(
        "run",
        "run",
        "Forecast, tiers, response and rewards, with a report.",
        "orders.csv --margin 0.35",
        (_ORDERS,),
    ),
    Command(
        "history",
        "build_history",
        "One row per customer: purchases, spend, RFM and activity.",
        "orders.csv --activity activity.csv",
        (_ORDERS,),
    ),
    Command(
        "forecast",
        "forecast",
        "Who will buy again, and what they are worth.",
        "orders.csv --horizon 180",
        (_ORDERS,),
    ),
    Command(
        "tiers",
        "fit_tiers",
        "Find a ladder of loyalty tiers in any customer table.",
        "table.csv --outcome bought --by reviews,friends",
        (_TABLE,),
    ),
    Command(
        "response",
        "fit_response",
        "Measure how much an offer moves purchases.",
        "table.csv --outcome bought --offer offer --randomised",
        (_TABLE,),
    ),
    Command(
        "rewards",
        "plan_rewards",
        "The best reward for each tier of a scenario.",
        "scenario.toml",
        (Argument("SCENARIO", "A TOML scenario, such as the one that run writes."),),
    ),
    Command(
        "experiment",
        "plan_experiment",
        "Plan a coupon test and assign customers at random.",
        "orders.csv --margin 0.35",
        (_ORDERS,),
    ),
    Command(
        "score",
        "score",
        "Apply a saved model to newer data, without refitting.",
        "june/model.json orders.csv --since june --out july",
        (
            Argument("MODEL", "The model.json of an earlier command."),
            Argument("INPUT", "Orders, or a table for a model of `tiers`.", many=True),
        ),
    ),
    Command(
        "simulate",
        "simulate",
        "Write simulated input files, with the truth beside them.",
        "shop --size 5000",
        (Argument("KIND", "shop, tiers, response, or a repurchase model such as pareto-nbd."),),
    ),
)
