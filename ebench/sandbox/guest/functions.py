"""The host's functions, as code sees them."""

import inspect
import json
from collections.abc import Callable, Iterable
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ebench.sandbox.guest.channel import Channel


class ToolError(Exception):
    """A tool refused the call, or failed."""

    __module__ = "builtins"


class TooManyCalls(BaseException):
    """Not an Exception, so that a loop which retries on any error still ends."""

    __module__ = "builtins"


def host_function(channel: Channel, name: str, description: str, parameters: list[str]) -> Callable[..., Any]:
    def function(*values: Any, **arguments: Any) -> Any:
        if len(values) == 1 and isinstance(values[0], dict):
            return function(**values[0] | arguments)
        if len(values) > len(parameters) or arguments.keys() & parameters[: len(values)]:
            raise TypeError(f"{name}({', '.join(parameters)}) got too many positional arguments")
        arguments = dict(zip(parameters, values, strict=False)) | arguments
        kind, text = channel.ask("call", name, json.dumps(arguments, default=_plain, separators=(",", ":")))
        if kind != "result":
            raise (ToolError if kind == "refused" else TooManyCalls)(text)
        return json.loads(text)

    # A traceback that the code prints would otherwise show where ebench is installed, which differs between nodes.
    function.__code__ = function.__code__.replace(co_filename="<tools>", co_name=name)
    function.__name__ = function.__qualname__ = name
    function.__doc__, function.__module__ = description, "__main__"
    vars(function)["__signature__"] = inspect.Signature(
        [inspect.Parameter(parameter, inspect.Parameter.POSITIONAL_OR_KEYWORD) for parameter in parameters]
    )
    return function


def _plain(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | Fraction):
        return float(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"A tool cannot take a {type(value).__name__}.")
