"""What every section of the settings has in common."""

from pydantic import BaseModel, ConfigDict


class StrictSettings(BaseModel):
    """Hydra accepts any key, so a misspelt one is caught here."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
