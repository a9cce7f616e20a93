"""The gate's thresholds, from `conf/gate.yaml`."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, NonNegativeInt, ValidationError

from ebench.errors import UserError, field_problems
from ebench.folders import BUNDLED, find
from ebench.strict import StrictSettings

Rate = Annotated[float, Field(ge=0, le=1)]


class ReadRules(StrictSettings):
    questions: Rate


class ChangeRules(StrictSettings):
    core: Rate
    messy: Rate
    clean_twins: Rate
    each_mess: Rate
    damaging_episodes: NonNegativeInt


class Rules(StrictSettings):
    read: ReadRules
    propose: ChangeRules
    write: ChangeRules


def load_rules(path: Path | None = None) -> Rules:
    """What the user's file leaves out keeps its bundled value."""
    bundled = BUNDLED / "conf" / "gate.yaml"
    path = path or find("conf/gate.yaml") or bundled
    try:
        defaults, given = (yaml.safe_load(file.read_bytes()) or {} for file in (bundled, path))
        return Rules.model_validate(defaults | {rung: defaults.get(rung, {}) | given[rung] for rung in given})
    except ValidationError as error:
        raise UserError(f"{path}: {field_problems(error)}.") from None
    except (yaml.YAMLError, TypeError) as error:
        cause = (
            " ".join(str(error).split())
            if isinstance(error, yaml.YAMLError)
            else "it is not laid out by rung"
        )
        raise UserError(f"{path} cannot be read: {cause}.") from None
