"""Tables as one row per customer."""

from regulars.history.features import features
from regulars.history.purchases import purchases_until
from regulars.history.rfm import rfm
from regulars.history.social import SOCIAL

__all__ = ["SOCIAL", "features", "purchases_until", "rfm"]
