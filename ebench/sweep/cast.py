"""The models that play the user and the judge."""

from ebench.config.settings import Settings
from ebench.endpoints.access import is_paid, why_cannot_run
from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Speaker
from ebench.errors import UserError
from ebench.store.tables import SCRIPTED
from ebench.sweep.cluster import cluster_address
from ebench.tasks.suites import suite_named
from ebench.tasks.task import Task


class Cast:
    def __init__(self, settings: Settings) -> None:
        self.models: dict[str, ModelSettings] = {}
        self.user = SCRIPTED if settings.user == SCRIPTED else self._take(settings, "user", settings.user)
        self.judge = settings.judge and self._take(settings, "judge", settings.judge)

    def user_of(self, task: Task) -> str:
        """As an episode's key has it."""
        if not task.requests:
            return ""
        return self.user if suite_named(task.suite).simulated else SCRIPTED

    def roles_in(self, task: Task) -> dict[Speaker, str]:
        """The model behind each speaker other than the agent."""
        if not task.requests:
            return {}
        roles: dict[Speaker, str | None] = {"user": self.user_of(task), "judge": self.judge}
        return {role: name for role, name in roles.items() if name and name != SCRIPTED}

    def _take(self, settings: Settings, role: str, name: str) -> str:
        model = settings.cast[name]
        if model.scripted:
            raise UserError(f'"{name}" is a scripted agent, so it cannot be the {role}.')
        if reason := why_left_out(name, model, settings):
            raise UserError(reason)
        self.models[shown := shown_as(name, model)] = model
        return shown


def shown_as(name: str, model: ModelSettings) -> str:
    """These two stand for whatever model the user described, so results call them by its id."""
    return model.id if name in ("endpoint", "openrouter") and model.id else name


def why_left_out(name: str, model: ModelSettings, settings: Settings) -> str | None:
    if reason := why_cannot_run(name, model, on_cluster=bool(cluster_address(settings.cluster))):
        return reason
    if not is_paid(model) or settings.cap_usd is None or price_of(model) is not None:
        return None
    prices = f"model.{name}.price.input and .output (USD per million tokens)"
    return f'Model "{name}" has no known price. Set {prices}, or budget_usd=null for no cap.'
