"""What a public report, and W&B, leave out."""

import re
from typing import Any

# A served id is only compared with others, and a rubric may hold the expected answer.
REDACT_EPISODES = r"""
UPDATE graded_episodes SET
    served_models = [CASE WHEN regexp_matches(id, '[/\\]') THEN md5(id)[:8] ELSE id END FOR id IN served_models],
    requests = [struct_update(r, broken_rubrics := ['a rubric' FOR _ IN r.broken_rubrics]) FOR r IN requests]
"""


def without_location(name: str) -> str:
    """A server often names a model by where its weights are. A hub's `owner/name` is no location."""
    if re.fullmatch(r"(?![~.])([\w -]+/)?[^/\\]+", name):
        return name
    return [*re.findall(r"[^/\\]+", re.sub(r"^.*://[^/]*", "", name))[-1:], "model"][0]


def public_names(name: str, settings: dict[str, Any]) -> tuple[str, str]:
    """A model's name and label. A variant's both hold its value, which may be a path or a URL."""
    label, variant = settings.get("label") or name, settings.get("variant")
    if variant and (cut := without_location(variant)) != variant:
        name, label = f"{settings['variant_of']}-{cut}", label.replace(variant, cut)
    return without_location(name), without_location(label)


def public_parameters(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings["params"].items() if _is_plain(value)}


def _is_plain(value: Any) -> bool:
    """Whether it is sure to hold no host or path."""
    if isinstance(value, dict):
        return all(map(_is_plain, [*value, *value.values()]))
    return isinstance(value, int | float) or (isinstance(value, str) and value.replace("_", "").isalpha())
