"""A test for a missing value that nobody asked for."""

from collections.abc import Callable

from .formulas import Formula, In, Var
from .values import MISSING, PRESENT


class LeftOut(In):
    """Home Assistant passes over an entity that has no value.

    A plain test for "unavailable" lets a witness make the entity so. This one does not.
    """

    __slots__ = ()

    def __init__(self, var: Var, *, holds: bool = True) -> None:
        super().__init__(var, MISSING if holds else PRESENT)

    def _negate(self) -> Formula:
        return LeftOut(self.var, holds=self.values is not MISSING)

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        return LeftOut(rename(self.var), holds=self.values is MISSING)
