"""Compares the change that an episode left with the change that its task expects."""

from ebench.grading.identity import change_hash, same_change
from ebench.grading.mismatch import Mismatch, WrongRow, mismatch

__all__ = ["Mismatch", "WrongRow", "change_hash", "mismatch", "same_change"]
