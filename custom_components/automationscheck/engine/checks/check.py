"""Defines `Check`, with which each check declares its finding types, its search and its fixes."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from ..analysis.graph import Graph
from ..edits.fix_context import FixContext
from ..edits.operations import Proposal
from ..model.findings import Finding
from ..model.home import Routine
from ..observations.model import Confirmation


class Fault(Protocol):
    """The smallest thing that a check finds, such as one clash or one dead branch."""

    @property
    def routines(self) -> Collection[Routine]:
        """The automations and scripts that are at fault."""

    @property
    def topics(self) -> Collection[str]:
        """The entities or other subjects that the fault may stem from; see `Finding.topics`."""


@dataclass(frozen=True, eq=False)
class Check[F: Fault]:
    """Declares one check: its finding types, search and fixes. Titles are in the translations' `issues`."""

    types: tuple[str, ...]
    find: Callable[[Graph], Iterable[F]]
    join: Callable[[Graph, list[Any]], Iterable[Finding]] = lambda _, findings: findings
    """Turns the faults that are not superseded into findings. By default they are findings already."""
    claims_never: bool = False
    """Whether the check claims that something never happens, which any unknown value could disprove."""
    superseded_by: tuple[str, ...] = ()
    """The finding types whose errors and warnings hide this check's faults of the same routines and topic."""
    fixes: tuple[Callable[[FixContext], Iterable[Proposal]], ...] = ()
    """The functions that propose edits for a finding. They may over-propose, as each proposal is verified."""
    confirmed_by: Confirmation | None = None
    """How observations of real runs confirm this check's findings, or None if they cannot."""
