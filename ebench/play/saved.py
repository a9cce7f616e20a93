"""A try in progress. Only its turns are saved: each command rebuilds the state by replaying them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ebench.episode.turn import Turn
from ebench.errors import UserError, field_problems
from ebench.files import write_whole


class SavedPlay(BaseModel):
    format: Literal[1] = 1
    handle: str
    mode: str
    turns: list[Turn] = []
    passed: bool | None = None
    """Set once it has been graded."""

    @classmethod
    def read(cls, path: Path) -> "SavedPlay":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UserError(f"{path} is not a saved try: {field_problems(error)}.") from None

    def write(self, path: Path) -> None:
        write_whole(path, self.model_dump_json().encode())
