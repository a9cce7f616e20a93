"""A domain: the schema, tools and invariants found in one `envs/<name>/` folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ebench.errors import UserError, unknown
from ebench.folders import definitions, find_all
from ebench.world.invariants import Invariant
from ebench.world.schema import Schema, Table
from ebench.world.tool import Tool


@dataclass(frozen=True, kw_only=True)
class Product:
    """What a domain says of itself, in its `schema.py`."""

    version: int
    """Raise it when a tool's behaviour changes, so that runs from before and after are never mixed."""
    users: str
    """The table of the people that tools act for."""
    now: datetime
    """The moment at which filled worlds stand."""
    instructions: str
    """Tells the agent what the product is. It becomes part of the system prompt."""

    def __post_init__(self) -> None:
        if not isinstance(self.now, datetime) or self.now.tzinfo:
            raise UserError("Product.now must be a datetime with no time zone.")


class Domain:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        declared = list(definitions(folder, "schema"))
        products = [value for value in declared if isinstance(value, Product)]
        if len(products) != 1:
            raise UserError(f"{folder / 'schema.py'} must declare one Product.")
        self.product = products[0]
        try:
            self.schema = Schema(value for value in declared if isinstance(value, Table))
        except UserError as error:
            raise UserError(f"{folder / 'schema.py'}: {error}") from None
        if self.product.users not in self.schema.tables:
            problem = unknown("table", self.product.users, self.schema.tables)
            raise UserError(f"{folder / 'schema.py'}, Product.users: {problem}")

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """Every top-level tool in `tools/`, alone or in a list of generated ones."""
        tools: dict[str, Tool] = {}
        for defined in definitions(self.folder, "tools"):
            for value in defined if isinstance(defined, list) else [defined]:
                if isinstance(value, Tool) and tools.setdefault(value.name, value) is not value:
                    raise UserError(f"{self.name} has two tools named {value.name}.")
        return dict(sorted(tools.items()))

    def tools_of(self, services: Sequence[str]) -> dict[str, Tool]:
        """The tools of these services and those of none. With no service named, every tool."""
        if not services:
            return self.tools
        known = {tool.service for tool in self.tools.values() if tool.service}
        if strays := set(services) - known:
            raise unknown(f"{self.name} service", min(strays), known)
        return {name: tool for name, tool in self.tools.items() if tool.service in (None, *services)}

    @cached_property
    def invariants(self) -> list[Invariant]:
        return [value for value in definitions(self.folder, "invariants") if isinstance(value, Invariant)]


def domain_folders(data: Path | None = None) -> dict[str, Path]:
    found = reversed(find_all("envs/*/schema.py", data))
    return dict(sorted({path.parent.name: path.parent for path in found}.items()))


def load_domain(name: str, data: Path | None = None) -> Domain:
    folders = domain_folders(data)
    if name not in folders:
        raise unknown("domain", name, folders)
    return Domain(folders[name])
