"""The forecast's accuracy and speed. Parts: holdout, simulated, speed."""

from benchmarks import forecast_holdout, forecast_simulated, forecast_speed
from benchmarks.measure import arguments, has_data

if __name__ == "__main__":
    given = arguments(__doc__)
    parts = given.only or ("holdout", "simulated", "speed")
    if "holdout" in parts and has_data(given, "the holdout"):
        forecast_holdout.holdout(given.data, given.quick)
    if "simulated" in parts:
        forecast_simulated.peak()
        forecast_simulated.activity()
        forecast_simulated.coverage(given.quick)
    if "speed" in parts:
        forecast_speed.beside_lifetimes(given.quick)
        if has_data(given, "the apparel data"):
            forecast_speed.apparel(given.data)
        forecast_speed.stage(given.quick)
