"""What was read and what was left out."""

from collections.abc import Iterator

from regulars.report.formats import Summary, capital, share, whole
from regulars.report.parts import Part, Table


def parts(summary: Summary) -> Iterator[Part]:
    main = summary["input"]
    inputs = {"orders" if "today" in main else "table": main, **main.get("other_inputs", {})}
    yield Table(
        "Rows read",
        ["Input", "Read", "Used", "Left out"],
        [
            [
                capital(name),
                *map(whole, (rows["rows_read"], rows["rows_used"], sum(rows["left_out"].values()))),
            ]
            for name, rows in inputs.items()
        ],
        wide=False,
    )
    reasons = [
        [capital(reason), capital(name), whole(size), share(size / rows["rows_read"])]
        for name, rows in inputs.items()
        for reason, size in rows["left_out"].items()
    ]
    if reasons:
        head = ["Reason", "Input", "Rows", "Share"]
        yield Table("Why rows were left out", head, reasons, wide=False, labels=2)
