"""Makes one service's tool out of a function that all services share."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Any

from ebench.world import Row, World
from ebench.world.tool import Tool, tool

from .services import Service


def service_tool(
    service: Service,
    name: str,
    description: str,
    run: Callable[[World, Service, Row], Any],
    required: Mapping[str, Any],
    optional: Mapping[str, Any],
    *,
    writes: bool = False,
) -> Tool:
    """`required` and `optional` give each argument's type. `run` gets the arguments that the agent gave."""

    def function(world: World, **arguments: Any) -> Any:
        return run(world, service, {key: value for key, value in arguments.items() if value is not None})

    parameters = [Parameter(key, Parameter.KEYWORD_ONLY) for key in ("world", *required)]
    parameters += [Parameter(key, Parameter.KEYWORD_ONLY, default=None) for key in optional]
    function.__name__, function.__doc__ = name, description
    function.__annotations__ = {**required, **optional, "return": run.__annotations__["return"]}
    vars(function)["__signature__"] = Signature(parameters)
    return tool(writes=writes, service=service.name)(function)
