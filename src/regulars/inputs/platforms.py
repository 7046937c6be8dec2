"""What each selling platform's export means. A new platform is one more entry in `PLATFORMS`."""

from collections.abc import Sequence
from dataclasses import dataclass

from regulars.inputs.names import simple


@dataclass(frozen=True)
class Platform:
    name: str
    telltale: tuple[str, ...]
    """An export has all of these columns. Where a name has changed, | separates its spellings."""
    columns: dict[str, str]
    """Each role's column; `order_columns.KINDS` explains the roles. Any may be missing."""
    unpaid: tuple[str, ...] = ()
    """Statuses that mean no sale here, beyond those that do so everywhere."""
    refund_rows: bool = False
    """Each refund has a row of its own, so the status "refunded" on a sale adds nothing."""
    refunds_name_order: bool = False
    """A refund's row always has the number of the order that it lowers."""
    caveat: str | None = None


SHOPIFY = Platform(
    "Shopify",
    telltale=("Name", "Financial Status", "Created at", "Total"),
    columns={
        "customer": "Email",
        "date": "Created at",
        "amount": "Total",
        "tax": "Taxes",
        "shipping": "Shipping",
        "duty": "Duties",
        "discount": "Discount Amount",
        "coupon": "Discount Code",
        "refund": "Refunded Amount",
        "cancel_date": "Cancelled at|Canceled at",
        "status": "Financial Status",
        "order": "Name",
        "item": "Lineitem sku",
        "currency": "Currency",
    },
)

WOOCOMMERCE = Platform(
    "WooCommerce",
    telltale=("Order #", "Customer type", "Net sales"),
    columns={
        "customer": "Customer",
        "date": "Date",
        "amount": "Net sales",
        "coupon": "Coupon(s)",
        "status": "Status",
        "order": "Order #",
    },
    unpaid=("pending",),
    refund_rows=True,
    refunds_name_order=True,
    caveat="WooCommerce gives only names, so two customers with the same name count as one.",
)

STRIPE = Platform(
    "Stripe",
    telltale=("id", "Created date (UTC)|Created (UTC)", "Amount", "Amount Refunded"),
    columns={
        "customer": "Customer Email|Customer ID",
        "account": "Customer ID",
        "date": "Created date (UTC)|Created (UTC)",
        "amount": "Amount",
        "refund": "Amount Refunded",
        "refund_date": "Refunded date (UTC)",
        "status": "Status",
        "captured": "Captured",
        "order": "id",
        "currency": "Currency",
        "converted": "Converted Amount",
        "converted_currency": "Converted Currency",
    },
    caveat="Stripe's amounts include any tax and shipping, and its days are those of UTC.",
)

SQUARE = Platform(
    "Square",
    telltale=("Gross Sales", "Net Sales", "Transaction ID", "Total Collected"),
    columns={
        "customer": "Customer ID",
        "date": "Date",
        "amount": "Net Sales",
        "credit": "Partial Refunds",  # a refund by amount, which Net Sales leaves out
        "discount": "Discounts",
        "coupon": "Discount Name",
        "status": "Transaction Status",
        "order": "Payment ID|Transaction ID",
    },
    refund_rows=True,
)

PLATFORMS = (SHOPIFY, WOOCOMMERCE, STRIPE, SQUARE)


def recognise(header: Sequence[str]) -> tuple[Platform | None, dict[str, str]]:
    """The platform that wrote this header, and the column of each role that it has."""
    present = {simple(name): name for name in reversed(header)}

    def find(spellings: str) -> str | None:
        return next(filter(None, (present.get(simple(s)) for s in spellings.split("|"))), None)

    for platform in PLATFORMS:
        if all(map(find, platform.telltale)):
            found = {role: find(spellings) for role, spellings in platform.columns.items()}
            return platform, {role: column for role, column in found.items() if column}
    return None, {}
