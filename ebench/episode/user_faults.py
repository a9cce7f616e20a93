"""What code can tell about a simulated user's message: it checks ids, numbers, names and words, never meaning."""

import re
from collections.abc import Sequence

from ebench.episode.turn import UserFault

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
# In a shorter wish, a fair rewording may share no word with it.
_ENOUGH_WORDS = 6
_ID = re.compile(r"\b[A-Z]{1,4}\d{6}\b")
_PROMPT_WORDS = re.compile(
    r"say_now|about_you|\"wishes\"|\b(?:language model|system prompt)\b", re.IGNORECASE
)
_QUOTED = re.compile(r'"([^"]+)"')
# A capital inside a sentence marks a name, a month or a weekday.
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")


def fault_in(text: str, due: str | None, known: Sequence[str]) -> UserFault | None:
    """`due` is the wish that the message had to get across, and `known` is all that the simulator was shown."""
    shown = " ".join(known)
    if _PROMPT_WORDS.search(text) or set(_ID.findall(text)) - set(_ID.findall(shown)):
        return "leaked"
    if due:
        words = set(re.findall(r"[^\W\d_]+", text.casefold()))
        long_words = set(re.findall(r"[^\W\d_]{4,}", due.casefold()))
        if (
            (len(long_words) >= _ENOUGH_WORDS and 3 * len(long_words & words) < len(long_words))
            or _numbers(due) - _numbers(text, spelt=True)
            or any(quoted not in text for quoted in _QUOTED.findall(due))
            or any(name.casefold() not in words for name in _NAME.findall(due))
        ):
            return "dropped"
    return "invented" if _numbers(text) - _numbers(shown, spelt=True) else None


def _numbers(text: str, *, spelt: bool = False) -> set[float]:
    found = {float(digits.replace(",", "")) for digits in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)}
    words = set(re.findall(r"[a-z]+", text.lower())) if spelt else set()
    return found | {number for number, word in enumerate(_SMALL_NUMBERS) if word in words}
