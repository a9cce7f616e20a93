"""Puts a family's parameters into a request's words, and into JSON."""

from datetime import date, datetime
from string import Formatter
from typing import Any

from ebench.tasks.family import Params

# Spelled out, because strftime follows the locale.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


class _Prose(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list):
            *others, last = (self.format_field(item, format_spec) for item in value)
            return f"{', '.join(others)} and {last}" if others else last
        if format_spec == "quoted":
            return f'"{value}"'
        if isinstance(value, date) and format_spec in ("", "month"):
            month = f"{_MONTHS[value.month - 1]} {value.year}"
            clock = f" at {value:%H:%M}" if isinstance(value, datetime) else ""
            return month if format_spec else f"{value.day} {month}{clock}"
        return format(value, format_spec)


def render(wording: str, params: Params) -> str:
    """Dates read "3 March 2026", and lists "a, b and c". `{day:month}` and `{names:quoted}` also work."""
    return " ".join(_Prose().format(wording, **vars(params)).split())


def unstated(wording: str, params: Params) -> set[str]:
    return vars(params).keys() - {field for _, field, _, _ in Formatter().parse(wording)}


def params_to_json(params: Params) -> dict[str, Any]:
    def encode(value: Any) -> Any:
        if isinstance(value, date):
            return {type(value).__name__: value.isoformat()}
        return [encode(item) for item in value] if isinstance(value, list) else value

    return {name: encode(value) for name, value in vars(params).items()}


def params_from_json(values: dict[str, Any]) -> Params:
    def decode(value: Any) -> Any:
        if isinstance(value, dict):
            return (
                date.fromisoformat(value["date"])
                if "date" in value
                else datetime.fromisoformat(value["datetime"])
            )
        return [decode(item) for item in value] if isinstance(value, list) else value

    return Params(**{name: decode(value) for name, value in values.items()})
