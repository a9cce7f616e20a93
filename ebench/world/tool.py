"""Tools: typed functions whose schema, argument checks, paging and rollback come from the engine."""

import inspect
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    create_model,
)

from ebench.blame import blamed_on
from ebench.errors import MalformedCall, ToolError, field_problems
from ebench.world.view import World

Item = TypeVar("Item")


def _local(moment: datetime) -> datetime:
    # Models often add a "Z" out of habit. Any other offset would mean a different hour.
    if moment.utcoffset():
        raise ValueError("give the local time, with no offset")
    return moment.replace(tzinfo=None)


def _spelt_out(given: Any) -> Any:
    # Pydantic would take 20260331 for seconds since 1970.
    if not isinstance(given, date) and "-" not in str(given)[1:]:
        raise ValueError("write it as 2026-03-31, or with a time as 2026-03-31T14:05")
    return given


Time = Annotated[
    datetime,
    BeforeValidator(_spelt_out),
    AfterValidator(_local),
    WithJsonSchema({"type": "string", "description": "YYYY-MM-DDTHH:MM."}),
]
Day = Annotated[
    date, BeforeValidator(_spelt_out), WithJsonSchema({"type": "string", "description": "YYYY-MM-DD."})
]


@dataclass(frozen=True)
class Page(Generic[Item]):
    """What a listing tool returns: every match, in order. The agent gets one page, passed through `show`."""

    items: Sequence[Item]
    show: Callable[[Item], Any] = lambda item: item


class Tool:
    def __init__(
        self, function: Callable[..., Any], writes: bool, page_size: int, service: str | None
    ) -> None:
        self.function, self.writes = function, writes
        self.service = service
        """The part of the product that it belongs to. With None, it comes with every part."""
        self.name = function.__name__
        self._hints = get_type_hints(function, include_extras=True)
        for name in list(inspect.signature(function).parameters)[1:]:
            if name not in self._hints:
                raise TypeError(f"The argument {name} of {self.name} needs a type, such as str or int.")
        returns = self._hints.get("return")
        self.page_size = page_size if (get_origin(returns) or returns) is Page else None

    @cached_property
    def spec(self) -> dict[str, Any]:
        """The name, description and JSON schema that an agent is shown."""
        description = " ".join((self.function.__doc__ or "").split())
        if self.page_size:
            description += f" Returns pages of {self.page_size}."
        with blamed_on(self.function):
            schema = self._arguments.model_json_schema()
            if "$defs" in schema:
                raise TypeError(f"{self.name} must take plain values and lists. Use Literal for choices.")
        parameters = {
            "type": "object",
            "properties": {name: _plain(field) for name, field in schema["properties"].items()},
            "required": schema.get("required", []),
        }
        return {"name": self.name, "description": description, "parameters": parameters}

    def bound_to(self, owner: object) -> "Tool":
        """For a method: `owner` stands where the world would. All owners share one schema, which is slow to build."""
        bound = copy(self)
        bound.spec, bound._arguments = self.spec, self._arguments
        bound.function = lambda world, **values: self.function(owner, **values)
        return bound

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # Models send null for arguments that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return dict(vars(self._arguments.model_validate(given)))
        except ValidationError as error:
            raise MalformedCall(f"Invalid arguments for {self.name}: {field_problems(error)}.") from None

    def run(self, world: World, arguments: dict[str, Any]) -> Any:
        """Runs one call atomically. Raises ToolError if it is refused."""
        values = self.checked(arguments)
        try:
            with world.atomic(writes=self.writes):
                number = values.pop("page") if self.page_size else 0
                result = self.function(world, **values)
                if isinstance(result, Page) != bool(self.page_size):
                    with blamed_on(self.function):
                        raise TypeError("A listing must both be declared -> Page[Row] and return Page(rows).")
                return _one_page(result, number, self.page_size) if self.page_size else result
        except OverflowError:
            raise ToolError("A number or date in the arguments is out of range.") from None

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for name, parameter in list(inspect.signature(self.function).parameters.items())[1:]:
            hint = self._hints[name]
            notes = [
                note for note in get_args(hint) if isinstance(note, str) and get_origin(hint) is Annotated
            ]
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[name] = (hint, Field(default, description=" ".join(notes)) if notes else default)
        if self.page_size:
            fields["page"] = (int, Field(1, ge=1))
        config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)


def tool(
    *, writes: bool, page_size: int = 20, service: str | None = None
) -> Callable[[Callable[..., Any]], Tool]:
    """Makes `function(world, ...)` a tool. Describe an argument with `Annotated[type, "text"]`."""
    return lambda function: Tool(function, writes, page_size, service)


def _one_page(listing: Page[Any], number: int, size: int) -> dict[str, Any]:
    total = len(listing.items)
    items = [listing.show(item) for item in listing.items[(number - 1) * size : number * size]]
    return {"items": items, "page": number, "total": total, "has_more": number * size < total}


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """Drops titles and `anyOf: [..., null]`, which some providers reject."""
    options = [option for option in field.get("anyOf", []) if option != {"type": "null"}]
    if len(options) == 1:
        notes = " ".join(part["description"] for part in (field, options[0]) if "description" in part)
        field = {**options[0], **field, "anyOf": None, "description": notes or None}
    return {key: value for key, value in field.items() if key != "title" and value is not None}
