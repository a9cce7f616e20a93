"""Worlds and their tools. These names are what a domain's author uses."""

from ebench.errors import ToolError
from ebench.world.domain import Product
from ebench.world.filling import Filling, fills
from ebench.world.invariants import Invariant
from ebench.world.rows import Row
from ebench.world.schema import Boolean, Date, Id, Integer, IntegerId, Number, Ref, Table, Text, Timestamp
from ebench.world.tool import Day, Page, Time, tool
from ebench.world.view import World

__all__ = [
    "Boolean",
    "Date",
    "Day",
    "Filling",
    "Id",
    "Integer",
    "IntegerId",
    "Invariant",
    "Number",
    "Page",
    "Product",
    "Ref",
    "Row",
    "Table",
    "Text",
    "Time",
    "Timestamp",
    "ToolError",
    "World",
    "fills",
    "tool",
]
