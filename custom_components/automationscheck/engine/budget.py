"""The work that one check may do, and the way to stop it."""

from math import inf


class StoppedError(Exception):
    """Nobody waits for the result any more."""


class OverBudgetError(Exception):
    """A search has used up its share."""


class Budget:
    """Counts operations, not time, so that a home gives the same result on any machine."""

    def __init__(self) -> None:
        self.spent = 0
        self.limit = inf
        self._stopped = False

    def stop(self) -> None:
        """From any thread."""
        self._stopped = True

    def spend(self, work: int = 1) -> None:
        """Every loop whose length depends on the home calls this."""
        self.spent += work
        if self._stopped:
            raise StoppedError
        if self.spent > self.limit:
            raise OverBudgetError
