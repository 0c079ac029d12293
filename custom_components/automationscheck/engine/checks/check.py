"""What a check says about itself."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from ..analysis.graph import Graph
from ..edits.context import FixContext
from ..edits.operations import Proposal
from ..model.findings import Finding
from ..model.home import Routine
from ..observations.model import Confirmation


class Fault(Protocol):
    """The smallest thing that a check finds, such as one clash or one dead branch."""

    @property
    def routines(self) -> Collection[Routine]:
        """Those at fault."""

    @property
    def topics(self) -> Collection[str]:
        """What it may come from: see `Finding.topics`."""


@dataclass(frozen=True, eq=False)
class Check[F: Fault]:
    """A type's title is in the catalogue, under `issues`."""

    types: tuple[str, ...]
    find: Callable[[Graph], Iterable[F]]
    join: Callable[[Graph, list[Any]], Iterable[Finding]] = lambda _, findings: findings
    """Makes findings of the faults that are not superseded, unless they are findings already."""
    claims_never: bool = False
    """Whether it says that something never happens, which any value that is not known could disprove."""
    superseded_by: tuple[str, ...] = ()
    """An error or warning of these types explains a fault of the same routines and topic."""
    fixes: tuple[Callable[[FixContext], Iterable[Proposal]], ...] = ()
    """Each proposes edits for a finding. They may be generous, since every proposal is verified."""
    confirmed_by: Confirmation | None = None
    """How real runs show one of its findings, if they can."""
