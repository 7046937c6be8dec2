"""The response stage, from a table of offers and outcomes or from a shop's own files."""

from regulars.pipeline.response.model import ResponseModel
from regulars.pipeline.response.shop import response_shop
from regulars.pipeline.response.table import response_table

__all__ = ["ResponseModel", "response_shop", "response_table"]
