"""Who buys again, how often, and for how much."""

from regulars.repurchase.gamma_gamma import GammaGamma
from regulars.repurchase.textbook import BGNBD, MBGNBD, GGompertzNBD, ParetoNBD

__all__ = ["BGNBD", "MBGNBD", "GGompertzNBD", "GammaGamma", "ParetoNBD"]
