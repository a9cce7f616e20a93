"""Composes the settings with Hydra, and turns its errors into short ones."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError

from ebench.config.settings import Settings
from ebench.errors import UserError, field_problems, unknown
from ebench.folders import BUNDLED, find_all


class _UserConfigFirst(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if Path("conf").is_dir():
            search_path.prepend("user", f"file://{Path('conf').resolve()}")


def options_in(group: str) -> list[str]:
    return sorted({path.stem for path in find_all(f"conf/{group}/*.yaml")})


def load_settings(arguments: Sequence[str]) -> Settings:
    given = dict(_split(argument) for argument in arguments)
    named = frozenset(given)
    # Model settings wait until the models are known: they need no "+", so a misspelt name would add a model.
    tweaks = {key: given.pop(key) for key in named if key.startswith("model.")}
    if "model" in given:
        given["model"] = f"[{','.join(_chosen('model', given['model']))}]"
    if "sweep" in given:
        _chosen("sweep", given["sweep"])
    config = _composed(given)
    if config["every_model"] and "model" not in given:
        models = _composed(given | {"model": f"[{','.join(options_in('model'))}]"})["model"]
        given["model"] = f"[{','.join(name for name in models if not models[name].get('only_when_named'))}]"
        config = _composed(given)
    for key in tweaks:
        if (name := key.split(".")[1]) not in config.get("model", {}):
            raise UserError(f'{key} is set, but "{name}" is not one of the models to run. Add model={name}.')
    if tweaks:
        config = _composed(given | dict(sorted(tweaks.items())))
    try:
        return Settings.model_validate(config | {"named": named})
    except ValidationError as error:
        problems = field_problems(error).replace("Extra inputs are not permitted", "no such setting")
        raise UserError(f"Invalid settings: {problems}.") from None


def _split(argument: str) -> tuple[str, str]:
    if argument in ("-m", "--multirun"):
        raise UserError("One launch runs the whole grid, so there is no multirun. Give lists: 'model=[a,b]'.")
    key, equals, value = argument.lstrip("+").partition("=")
    if not equals:
        raise UserError(f'"{argument}" is not a setting. Write name=value, as in trials=3.')
    known = {*Settings.model_fields, "sweep"} - {"named"}
    if key.split(".")[0] not in known:
        raise unknown("setting", key, known)
    if key in ("model", "domain", "suite", "mode") and "," in value and not value.startswith("["):
        raise UserError(f"Give several values as a list: '{key}=[{value}]'.")
    return key, value


def _chosen(group: str, value: str) -> list[str]:
    names = list(dict.fromkeys(re.findall(r"[^\s,\[\]'\"]+", value)))
    for name in names or [value]:
        if name not in options_in(group):
            raise unknown(group, name, options_in(group))
    return names


def _composed(given: dict[str, str]) -> dict[str, Any]:
    prefixes = {"sweep": "+", "model": ""}
    overrides = [f"{prefixes.get(key, '++')}{key}={_quoted(value)}" for key, value in given.items()]
    Plugins.instance().register(_UserConfigFirst)
    try:
        with initialize_config_dir(str(BUNDLED / "conf"), version_base="1.3"):
            config = compose("config", overrides)
        # The settings are saved with the run, so a variable's value must never get into them.
        if "${oc.env" in str(OmegaConf.to_container(config)):
            raise UserError(
                "Settings cannot use ${oc.env:...}. For a key, put its variable's name in api_key_env."
            )
        return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeDecodeError) as error:
        cause = str(error).split("Config search path")[0].split("See https")[0]
        raise UserError(f"The settings cannot be read: {' '.join(cause.split())}") from None


def _quoted(value: str) -> str:
    """Hydra's grammar rejects ordinary text with commas, `=` or accents in it, unless it is quoted."""
    if re.fullmatch(r"[\w./:+@$-]*|[\[{'\"].*|\$\{.*", value, re.ASCII | re.DOTALL):
        return value
    return "'" + re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), value) + "'"
