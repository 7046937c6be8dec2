"""Tables as one row per customer."""

from regulars.history.features import features
from regulars.history.items import next_category
from regulars.history.purchases import purchases_until
from regulars.history.ranking import rfm
from regulars.history.social import SOCIAL

__all__ = ["SOCIAL", "features", "next_category", "purchases_until", "rfm"]
