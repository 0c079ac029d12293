"""What is gathered while one automation or script is read."""

from collections.abc import Container, Hashable, Mapping
from dataclasses import replace
from typing import Any

from jinja2 import nodes

from ..budget import Budget
from ..config.jinja import TemplateParser, words_in
from ..config.nodes import Node
from ..config.tree import parse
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
from ..templates.lint.inspector import TemplateNotes


class ReadContext:
    """What the readings of one check share: its budget, and the trees of scripts and templates."""

    def __init__(self, parsed: Mapping[str, nodes.Template], budget: Budget) -> None:
        self.parser, self.budget = TemplateParser(parsed), budget
        self._scripts: dict[Routine, Node] = {}
        self._words: dict[Routine, frozenset[str]] = {}
        self.asked: dict[Hashable, tuple[CallData, ...]] = {}
        """Most calls are alike but for their entity, and share what is kept of them."""
        self.entity_ids: dict[str, str] = {}
        """Each that was written, as one `str` for all its uses. Empty if it is not valid."""
        self._shared: dict[Any, Any] = {}

    def shared[T: tuple[Any, ...]](self, value: T) -> T:
        """One object for all equal ones. Readings are kept, and many name the same variables and states."""
        known: T = self._shared.setdefault(value, value)
        return known if type(known) is type(value) else value

    def words(self, script: Routine) -> frozenset[str]:
        """All that could be the name of a variable which a script reads, in disabled steps too."""
        if script not in self._words:
            answers = {str(node.config.get("response_variable")) for node in self.tree(script).walk()}
            self._words[script] = words_in(script.config) | answers
        return self._words[script]

    def tree(self, routine: Routine) -> Node:
        """Only a script's is kept: it is read again for each caller."""
        if not routine.is_script:
            return parse(routine.config)
        if routine not in self._scripts:
            self._scripts[routine] = parse(routine.config)
        return self._scripts[routine]


class BehaviourBuilder:
    """A `Behaviour` in the making; see there for the lists."""

    def __init__(
        self, routine: Routine, catalog: Catalog, sources: ReadContext, channels: Container[Channel]
    ) -> None:
        """`channels` are those that any automation listens to."""
        self._channels = channels
        self.routine, self.catalog, self.sources = routine, catalog.noting(), sources
        self.templates = TemplateEvaluator(sources.parser, sources.budget)
        self.mode = str(routine.config.get("mode", "single"))
        self.given_places = routine.inputs.given_places() if routine.inputs else ()
        self.bits = 1
        """Those of all its firings."""
        self.when = NOW
        """Moves on with every action and wait, since anything may have changed by then."""
        self.instant: int | None = NOW
        """When the run started, for as long as it has only set helpers. That does not move the clock."""
        self.negated = False
        """Whether it is inside a `not` condition."""
        self.heard: set[Channel] = set()
        self.unheard: set[Channel] = set()
        """These two hold the answers of `is_heard`."""
        self.changing: dict[Location, bool] = {}
        """Each step that changes a state, and whether its target was worked out."""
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
        """Whether it is inside a script that the run does not wait for."""
        self.arms: tuple[tuple[Node, int], ...] = ()
        self.mentions: list[StateMention] = []
        self.flaw_sites: list[tuple[FlawSite, int | None]] = []
        """One that holds only if its test or step is never sound has the identity of that."""
        self.responses: list[tuple[Formula, Any]] = []
        """What the script that is being followed answers."""
        self.tested_ids: list[TriggerIdTest] = []
        self.wait_ids: list[str] = []
        self.reshapes: list[str] = []
        self.switched_off = False
        self.incomplete: Text | None = None

    @property
    def clock(self) -> int:
        """As `when`, for the time of day."""
        return self.when if self.instant is None else self.instant

    def is_heard(self, channel: Channel) -> bool:
        """Some effects are worth recording only if anybody hears them."""
        heard = channel in self._channels
        (self.heard if heard else self.unheard).add(channel)
        return heard

    def result(self, gate: Formula = TRUE, waits: Formula = FALSE) -> Behaviour:
        """What was gathered, frozen."""
        # In the order of its fields: matching this many keywords takes longer than reading a short script.
        return Behaviour(
            self.routine,
            self.mode,
            self.sources.shared(tuple(self.triggers)),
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
            settled(self.flaw_sites, self.templates.notes) if self.flaw_sites else (),
            tuple(dict.fromkeys(self.tested_ids)) if self.tested_ids else (),
            tuple(self.wait_ids),
            tuple(self.reshapes),
            self.switched_off,
            len(self.changing),
            list(self.changing.values()).count(False),
            self.incomplete or (text("limit_value") if self.templates.overgrown else None),
        )


# Of one flaw in one place. A loop or a script that is called often shows it again and again.
_WAYS = 8


def settled(flaw_sites: list[tuple[FlawSite, int | None]], notes: TemplateNotes) -> tuple[FlawSite, ...]:
    """What a template makes sure of may be missing on purpose, unless a trigger needs it."""
    kept: dict[object, list[FlawSite]] = {}
    for flaw_site, test in flaw_sites:
        flaw = flaw_site.flaw
        if test in notes.varied:
            continue
        if flaw.subject in notes.tested and _may_be_meant(flaw_site):
            if (severity := notes.tested[flaw.subject]) is None:
                continue
            flaw_site = flaw_site._replace(flaw=replace(flaw, severity=severity))
        kept.setdefault((flaw.type, flaw.subject, flaw.severity, flaw_site.location), []).append(flaw_site)
    return tuple(each for alike in kept.values() for each in alike[:_WAYS])


def _may_be_meant(flaw_site: FlawSite) -> bool:
    flaw = flaw_site.flaw
    if flaw.excerpt:
        return flaw.type in ("unknown_entity", "unknown_target")
    return flaw.type == "unknown_entity" and not flaw_site.location.path.startswith("triggers/")
