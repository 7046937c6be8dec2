"""The response from a shop's files: its offers, or else the discounts on its orders."""

from regulars.options.response import ResponseOptions, ResponseShopOptions
from regulars.pipeline.handover import Demand, Stage, Tiering
from regulars.pipeline.response.declared import declared_shares
from regulars.pipeline.response.from_discounts import from_discounts
from regulars.pipeline.response.from_offers import from_offers
from regulars.pipeline.response.model import ResponseModel
from regulars.pipeline.response.study import Study
from regulars.response.verdict import Doubt
from regulars.tables import Shop


def response_shop(
    shop: Shop, tiering: Tiering, timing: ResponseShopOptions, options: ResponseOptions, seed: int
) -> tuple[Stage[ResponseModel], Demand | None]:
    """The section, and a `Demand` unless the verdict is `unknown`."""
    study = Study(shop, tiering, timing.offer_window, options, declared_shares(options), seed)
    amount, discount = shop.purchases.amount, shop.purchases.discount
    if shop.offers is not None and not shop.offers.is_empty():
        section, demand = from_offers(study, shop.offers)
    elif amount is not None and discount is not None and (discount > 0).any():
        section, demand = from_discounts(study, amount, discount)
    else:
        section, demand = study.unknown(Doubt("no offers")), None
    section = {"window": study.window, "left_out": {}, "purchases": None} | section
    return Stage(section, ResponseModel.of(section)), demand
