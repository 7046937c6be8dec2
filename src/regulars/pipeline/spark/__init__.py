"""The local jobs on Spark: fitted on a sample, on one executor, and applied part by part."""

from regulars.errors import InputError

try:
    import pyspark  # noqa: F401
except ModuleNotFoundError:
    raise InputError('Spark is not installed. In a clone, run: pip install ".[spark]"') from None

from regulars.pipeline.spark.shop import shop_on_spark
from regulars.pipeline.spark.table import table_on_spark

__all__ = ["shop_on_spark", "table_on_spark"]
