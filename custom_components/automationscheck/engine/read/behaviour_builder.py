"""Collects the steps, effects and flaws of one automation or script while it is read."""

from collections.abc import Container, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from jinja2 import nodes

from ..budget import Budget
from ..config.jinja import TemplateParser, words_in
from ..config.tree import parse
from ..config.tree_nodes import Node
from ..logic.formulas import FALSE, NOW, TRUE, Formula
from ..model.behaviour import (
    Behaviour,
    Branch,
    CallData,
    Channel,
    Effect,
    Firing,
    FlawSite,
    RepeatLoop,
    SceneSnapshot,
    ScriptCall,
    Signal,
    StateMention,
    Step,
    Trigger,
    TriggerIdTest,
    WaitStep,
)
from ..model.catalog import Catalog
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import Text, text
from ..templates.evaluate.evaluator import TemplateEvaluator
from ..templates.evaluate.memo import TemplateMemo
from ..templates.lint.inspector import TemplateNotes


class ReadContext:
    """Holds what all routines share during one check: the budget, and parsed scripts and templates."""

    def __init__(self, parsed: Mapping[str, nodes.Template], budget: Budget) -> None:
        self.parser, self.budget, self.memo = TemplateParser(parsed), budget, TemplateMemo()
        self._scripts: dict[Routine, Node] = {}
        self._words: dict[Routine, frozenset[str]] = {}
        self.asked: dict[Hashable, tuple[CallData, ...]] = {}
        """A cache of the call data to validate, shared by calls that differ only in their entity."""
        self.entity_ids: dict[str, str] = {}
        """One shared string for each entity id as it was written. Empty for an invalid id."""
        self._shared: dict[Any, Any] = {}

    def shared[T: tuple[Any, ...]](self, value: T) -> T:
        """Return one shared object for all equal tuples, to save memory in cached behaviours."""
        known: T = self._shared.setdefault(value, value)
        return known if type(known) is type(value) else value

    def words(self, script: Routine) -> frozenset[str]:
        """Return every word that could name a variable which a script reads, even in disabled steps."""
        if script not in self._words:
            answers = {str(node.config.get("response_variable")) for node in self.tree(script).walk()}
            self._words[script] = words_in(script.config) | answers
        return self._words[script]

    def tree(self, routine: Routine) -> Node:
        """Return a routine's parsed tree. A script's is cached, since each caller reads it again."""
        if not routine.is_script:
            return parse(routine.config)
        if routine not in self._scripts:
            self._scripts[routine] = parse(routine.config)
        return self._scripts[routine]


class BehaviourBuilder:
    """Collects the parts of a `Behaviour` while one routine is read. That class describes the lists."""

    def __init__(
        self, routine: Routine, catalog: Catalog, context: ReadContext, channels: Container[Channel]
    ) -> None:
        """Start an empty behaviour. `channels` are the channels that any automation listens to."""
        self._channels = channels
        self.routine, self.catalog, self.context = routine, catalog.noting(), context
        self.templates = TemplateEvaluator(context.parser, context.budget, context.memo)
        self.mode = str(routine.config.get("mode", "single"))
        self.given_places = routine.inputs.given_places() if routine.inputs else ()
        self.bits = 1
        """The bit mask of all the routine's firings."""
        self.when = NOW
        """The current point of the run. Each action and wait advances it, as any state may change."""
        self.instant: int | None = NOW
        """The point at which the run started, or None once it has done more than set helpers."""
        self.negated = False
        """Whether the condition being read is inside a `not` condition."""
        self.heard: set[Channel] = set()
        self.unheard: set[Channel] = set()
        """The states and events that were looked up and had no listener; `heard` holds those that had one.

        The cached behaviour is out of date once one of them gains a listener.
        """
        self.changing: dict[Location, bool] = {}
        """Each step that changes a state, and whether its target could be resolved."""
        self.triggers: list[Trigger] = []
        self.firings: list[Firing] = []
        self.steps: list[Step] = []
        self.effects: list[Effect] = []
        self.signals: list[Signal] = []
        self.recalls: list[Step] = []
        self.lingering: list[tuple[Routine, Formula]] = []
        self.called: dict[Routine, None] = {}
        self.given: dict[tuple[Routine, str], None] = {}
        self.branches: list[Branch] = []
        self.repeats: list[RepeatLoop] = []
        self.wait_steps: list[WaitStep] = []
        self.script_calls: list[ScriptCall] = []
        self.snapshots: list[SceneSnapshot] = []
        self.detached = False
        """Whether the step being read is in a script that the run does not wait for."""
        self.arms: tuple[tuple[Node, int], ...] = ()
        self.mentions: list[StateMention] = []
        self.flaw_sites: list[tuple[FlawSite, Hashable]] = []
        """Each flaw found, with the id of its test or step if one sound use of that cancels the flaw."""
        self.responses: list[tuple[Formula, Any]] = []
        """The responses that the script being read can return, each with its guard."""
        self.tested_ids: list[TriggerIdTest] = []
        self.wait_ids: list[str] = []
        self.reshapes: list[str] = []
        self.switched_off = False
        self.incomplete: Text | None = None

    @cached_property
    def tree(self) -> Node:
        """The routine's parsed configuration."""
        return self.context.tree(self.routine)

    @property
    def clock(self) -> int:
        """The point of the run at which the time of day is read. Setting helpers takes no time."""
        return self.when if self.instant is None else self.instant

    def is_heard(self, channel: Channel) -> bool:
        """Whether any automation listens to a channel. Some effects are recorded only then."""
        heard = channel in self._channels
        (self.heard if heard else self.unheard).add(channel)
        return heard

    def mark_stale(self, first_step: int, when: int) -> None:
        """Record for the steps from this one on that time may have passed before `when`."""
        for step in self.steps[first_step:]:
            step.stale_before = max(step.stale_before, when)

    def result(self, gate: Formula = TRUE, waits: Formula = FALSE) -> Behaviour:
        """Return everything collected so far as an immutable `Behaviour`."""
        # Positional, because matching this many keywords takes longer than reading a short script.
        return Behaviour(
            self.routine,
            self.mode,
            self.context.shared(tuple(self.triggers)),
            tuple(self.firings),
            gate,
            waits,
            tuple(self.steps),
            tuple(self.effects),
            tuple(self.signals),
            tuple(self.recalls),
            tuple(self.lingering),
            tuple(self.called),
            tuple(self.given),
            tuple(self.branches),
            tuple(self.repeats),
            tuple(self.wait_steps),
            tuple(self.script_calls),
            tuple(self.snapshots),
            tuple(self.mentions),
            _reportable(self.flaw_sites, self.templates.notes) if self.flaw_sites else (),
            tuple(dict.fromkeys(self.tested_ids)) if self.tested_ids else (),
            tuple(self.wait_ids),
            tuple(self.reshapes),
            self.switched_off,
            len(self.changing),
            tuple(place for place, resolved in self.changing.items() if not resolved),
            self.incomplete or (text("limit_value") if self.templates.too_large else None),
        )


# The most sites kept of one flaw in one place. A loop or an often called script repeats it many times.
_SITES_PER_FLAW = 8


def _reportable(flaw_sites: list[tuple[FlawSite, Hashable]], notes: TemplateNotes) -> tuple[FlawSite, ...]:
    """Return the flaws to report, dropping or downgrading missing names that a template checks for."""
    kept: dict[object, list[FlawSite]] = {}
    for flaw_site, test in flaw_sites:
        flaw = flaw_site.flaw
        if test in notes.varied:
            continue
        if flaw.subject in notes.existence_tested and _may_be_intended(flaw_site):
            if (severity := notes.existence_tested[flaw.subject]) is None:
                continue
            flaw_site = flaw_site._replace(flaw=replace(flaw, severity=severity))
        kept.setdefault((flaw.type, flaw.subject, flaw.severity, flaw_site.location), []).append(flaw_site)
    return tuple(each for alike in kept.values() for each in alike[:_SITES_PER_FLAW])


def _may_be_intended(flaw_site: FlawSite) -> bool:
    flaw = flaw_site.flaw
    if flaw.excerpt:
        return flaw.type in ("unknown_entity", "unknown_target")
    return flaw.type == "unknown_entity" and not flaw_site.location.path.startswith("triggers/")
