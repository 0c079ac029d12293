"""Counts the work that a check does, and lets another thread stop it."""

from math import inf


class StoppedError(Exception):
    """Raised when a check is cancelled because nobody waits for its result any more."""


class OverBudgetError(Exception):
    """Raised when a search has done more work than it is allowed."""


class Budget:
    """Limits a check's work. It counts operations, not time, so results are the same on any machine."""

    def __init__(self) -> None:
        self.spent = 0
        self.limit = inf
        self._stopped = False

    def stop(self) -> None:
        """Make the next call of `spend` raise `StoppedError`. Any thread may call this."""
        self._stopped = True

    def spend(self, work: int = 1) -> None:
        """Count work, and raise if stopped or over the limit. Call it in every loop over the home."""
        self.spent += work
        if self._stopped:
            raise StoppedError
        if self.spent > self.limit:
            raise OverBudgetError
