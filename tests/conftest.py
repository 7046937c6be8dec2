import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With REGULARS_NO_SKIPS set, as in CI, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("REGULARS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipping is not allowed here: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def small_shop():
    """A simulated shop with every kind of input."""
    from regulars.simulation.shop import ShopDesign, simulate_shop

    return simulate_shop(ShopDesign(size=3000, seed=1))


@pytest.fixture(scope="session")
def spark():
    """A local Spark. REGULARS_SPARK names another master, such as local-cluster[2,1,1024]."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17, which is not installed.")
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    session = (
        SparkSession.builder.master(os.environ.get("REGULARS_SPARK", "local[2]"))
        .config(map={"spark.ui.enabled": False, "spark.sql.shuffle.partitions": 2})
        .config(map={"spark.driver.host": "127.0.0.1", "spark.ui.showConsoleProgress": False})
        .getOrCreate()
    )
    yield session
    session.stop()
