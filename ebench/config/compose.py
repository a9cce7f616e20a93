"""Composes the settings with Hydra, and turns its errors into short ones."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError

from ebench.config.own_files import check_model_files, check_sweep_files
from ebench.config.secrets import refuse_keys
from ebench.config.settings import Settings
from ebench.config.variants import with_variants
from ebench.endpoints.keys import without_keys
from ebench.endpoints.settings import ModelSettings
from ebench.errors import UserError, field_problems, unknown
from ebench.folders import BUNDLED, find_all
from ebench.store.tables import SCRIPTED


class _UserConfigFirst(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if Path("conf").is_dir():
            search_path.prepend("user", f"file://{Path('conf').resolve()}")


def options_in(group: str) -> list[str]:
    return sorted({path.stem for path in find_all(f"conf/{group}/*.yaml")})


def load_settings(arguments: Sequence[str]) -> Settings:
    try:
        check_model_files()
        given = dict(_split(argument) for argument in arguments)
        config = _config_from(dict(given))
        refuse_keys(config["model"] | config["cast"], "model")
        if varied := [name for name, model in config["cast"].items() if model.pop("variants", None)]:
            raise UserError(f'"{varied[0]}" has variants, and a user or a judge must be one model.')
        config["model"] = with_variants(config.get("model", {}))
        return Settings.model_validate(config | {"named": frozenset(given)})
    except ValidationError as error:
        problems = field_problems(error).replace("Extra inputs are not permitted", "no such setting")
        raise UserError(without_keys(f"Invalid settings: {problems}.")) from None
    except UserError as error:
        raise UserError(without_keys(str(error))) from None


def _config_from(given: dict[str, str]) -> dict[str, Any]:
    tweaks = {key: given.pop(key) for key in sorted(given) if key.startswith("model.")}
    for key, value in tweaks.items():
        # Before Hydra sees it, since its errors quote what they could not read.
        if value != "null" and not value.startswith(("[", "{", "'", '"')):
            refuse_keys(value, key)
    if "model" in given:
        given["model"] = f"[{','.join(_chosen('model', given['model']))}]"
    if "sweep" in given:
        check_sweep_files()
        given["sweep"], *others = _chosen("sweep", given["sweep"])
        if others:
            raise UserError("A launch runs one sweep. For another, launch again.")
    config = _composed(given)
    if "sweep" in given and config["name"] == "default":
        config = _composed(given := {"name": given["sweep"]} | given)
    if config.get("every_model") and "model" not in given:
        config = _composed(given := given | {"model": f"[{','.join(options_in('model'))}]"})
        chosen = [name for name, model in config["model"].items() if not model.get("only_when_named")]
    else:
        chosen = list(config.get("model", {}))
    cast = _cast_in(config)
    if cast:
        config = _composed(given := given | {"model": f"[{','.join(dict.fromkeys([*chosen, *cast]))}]"})
    # Model settings need no "+", so a misspelt name would add a model.
    for key in tweaks:
        if (name := key.split(".")[1]) not in [*chosen, *cast]:
            if name in ModelSettings.model_fields:
                raise UserError(f"{key} lacks the model's name. Write {key.replace('.', '.NAME.', 1)}.")
            if name not in options_in("model"):
                # With all of its dots, or gpt-5.4-nano would be taken for gpt-5.
                typed = takewhile(lambda part: part not in ModelSettings.model_fields, key.split(".")[1:])
                raise unknown("model", ".".join(typed), options_in("model"))
            raise UserError(f'{key} is set, but "{name}" is not one of the models to run. Add model={name}.')
    if tweaks:
        config = _composed(given | tweaks)
    for name, model in config["model"].items():
        if not isinstance(model, dict):
            raise UserError(f"model.{name} takes settings, as in model.{name}.id=NAME.")
    roles = {"model": chosen, "cast": cast}
    return config | {
        role: {name: dict(config["model"][name]) for name in names} for role, names in roles.items()
    }


def _cast_in(config: dict[str, Any]) -> list[str]:
    names = [] if config["user"] == SCRIPTED else [config["user"]]
    for name in (names := names + [config["judge"]] * (config["judge"] is not None)):
        if not isinstance(name, str):
            raise UserError("user and judge each take one model's name. For another user, launch again.")
        if name not in options_in("model"):
            raise unknown("model", name, options_in("model"))
    return names


def _split(argument: str) -> tuple[str, str]:
    if argument in ("-m", "--multirun"):
        raise UserError("One launch runs the whole grid, so there is no multirun. Give lists: 'model=[a,b]'.")
    key, equals, value = argument.lstrip("+").partition("=")
    if not equals and argument.endswith(("]", ",")):
        raise UserError("The shell split a list at its spaces. Quote it: 'model=[a, b]'.")
    if not equals:
        raise UserError(f'"{argument}" is not a setting. Write name=value, as in trials=3.')
    known = {*Settings.model_fields, "sweep"} - {"named", "cast"}
    if key.split(".")[0] not in known:
        raise unknown("setting", key, known)
    if not value:
        raise UserError(f"{key}= has no value. The shell drops an unset variable, and takes $5 for one.")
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
    # A sweep's settings are global even where a BOM, or a slip, hides its file's "# @package" line.
    targets = {"sweep": "+sweep@_global_", "model": "model"}
    overrides = [f"{targets.get(key, f'++{key}')}={_quoted(key, value)}" for key, value in given.items()]
    Plugins.instance().register(_UserConfigFirst)
    try:
        with initialize_config_dir(str(BUNDLED / "conf"), version_base="1.3"):
            config = compose("config", overrides)
        # The settings are saved with the run, so a variable's value must never get into them.
        if "oc.env" in str(OmegaConf.to_container(config)):
            raise UserError(
                "Settings cannot use ${oc.env:...}. For a key, put its variable's name in api_key_env."
            )
        plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        return dict(plain)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeDecodeError) as error:
        cause = str(error).split("Config search path")[0].split("See https")[0]
        raise UserError(f"The settings cannot be read: {' '.join(cause.split())}") from None


def _quoted(key: str, value: str) -> str:
    """Hydra's grammar rejects ordinary text with commas, `=` or accents in it, unless it is quoted."""
    # Unquoted, the id 1.10 would become 1.1, and a prompt in brackets a list.
    is_text = re.fullmatch(r"name|out|data|model\.[^.]+\.(id|label|prompt)", key)
    as_typed = r"null|(['\"]).*\1" if is_text else r"[\w./:+@$-]*|[\[{'\"].*|\$\{.*"
    if re.fullmatch(as_typed, value, re.ASCII | re.DOTALL):
        return value
    return "'" + re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), value) + "'"
