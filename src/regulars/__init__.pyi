# For editors and type checkers: the names that __init__.py imports on first use.
from regulars.errors import InputError as InputError
from regulars.errors import NotEnoughData as NotEnoughData
from regulars.pipeline.output.result import Result as Result
from regulars.pipeline.rewards import best_prices as best_prices
from regulars.pipeline.run import run as run
from regulars.pipeline.score import score as score
from regulars.pipeline.simulated import demo as demo
from regulars.pipeline.simulated import simulate as simulate
from regulars.pipeline.single import build_history as build_history
from regulars.pipeline.single import fit_response as fit_response
from regulars.pipeline.single import fit_tiers as fit_tiers
from regulars.pipeline.single import forecast as forecast
from regulars.pipeline.single import plan_experiment as plan_experiment
from regulars.pipeline.single import plan_rewards as plan_rewards
from regulars.repurchase import BGNBD as BGNBD
from regulars.repurchase import MBGNBD as MBGNBD
from regulars.repurchase import GammaGamma as GammaGamma
from regulars.repurchase import GGompertzNBD as GGompertzNBD
from regulars.repurchase import ParetoNBD as ParetoNBD
from regulars.rewards import LinearOptimum as LinearOptimum
from regulars.rewards import Rule as Rule
from regulars.rewards import Scenario as Scenario
from regulars.rewards import Tier as Tier
from regulars.rewards import linear_optimum as linear_optimum

__version__: str
