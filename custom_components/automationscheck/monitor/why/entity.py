"""Who changed an entity, and what led to that."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import HomeAssistant

from ...engine.domains.states import ON_OFF, is_helper
from ...engine.logic.formulas import Var
from ...engine.logic.values import DOWN
from ...engine.model.home import Routine
from ...engine.model.location import Location
from ...engine.model.messages import Argument, NamedTarget, Text, Value, listing, text
from ...load.live.traces import account, async_live_routine, async_trace
from ..check_result import CheckResult
from ..journal import Journal, JournalChange, JournalRun
from ..requested_values import RequestedValues
from ..step_locator import CallFrame, StepLocator
from .history import EntityChanges
from .model import WhyAnswer, WhyEvent, instant, roughly
from .run_trigger import RunTrigger, start_of

MAX_EVENTS = 20


class _Link(NamedTuple):
    """One run of a chain."""

    run: JournalRun
    trace: BaseTrace | None
    start: RunTrigger
    way: tuple[CallFrame, ...]
    """To the step that changed the entity, or that started the next run."""


class EntityQuestion:
    """One question."""

    def __init__(
        self, hass: HomeAssistant, check_result: CheckResult, journal: Journal, users: Mapping[str, str]
    ) -> None:
        """`users` are names by id."""
        self._hass, self._outlook, self._journal, self._users = hass, check_result, journal, users
        self._history, self._culprits = (
            EntityChanges(hass, check_result, journal),
            StepLocator(hass, check_result),
        )

    def changes(self, entity_id: str, at: float) -> list[tuple[JournalChange | None, JournalChange]]:
        """Newest first, each with the one before it."""
        pairs = pairwise([None, *self._history.changes(entity_id)])
        return [(before, change) for before, change in pairs if change and change.time <= at][::-1][
            :MAX_EVENTS
        ]

    def answer(self, entity_id: str, happenings: list[WhyEvent], *, watching: bool) -> WhyAnswer:
        """Adds how far back it can see."""
        kept, since = self._journal.changes.get(entity_id), self._journal.followed_since.get(entity_id)
        if since is None:
            state = self._hass.states.get(entity_id)
            since = state.last_changed_timestamp if state else 0
            return WhyAnswer(
                happenings, since, [text("why_not_followed" if watching else "why_not_watching")], []
            )
        if kept and len(kept) == kept.maxlen:
            since = kept[0].time
        if happenings:
            since = happenings[-1].time if len(happenings) == MAX_EVENTS else min(since, happenings[-1].time)
        return WhyAnswer(happenings, since, [text("why_since", when=instant(since))], [])

    def happening(self, entity_id: str, before: JournalChange | None, change: JournalChange) -> WhyEvent:
        """One change."""
        var = Var(entity_id, change.attribute)
        what: dict[str, Argument] = {
            "when": instant(change.time),
            "what": var,
            "value": Value(var, change.new),
        }
        late = (
            None if change.run or change.user_id else self._history.late_answer_to(entity_id, before, change)
        )
        run, state = change.run or late, Value(Var(entity_id), change.state)
        # One command changes a state once, so a change back needs a second.
        back = bool(before and before.context_id == change.context_id and before.old == change.new)
        chain = (
            self._chain(run, entity_id, change, 1 + back)
            if run and self._may_have_set(run, var, change)
            else []
        )
        if not chain:
            by, sentence = self._without_a_run(entity_id, change, what, back)
            return WhyEvent(change.time, [sentence], {"by": by, "chain": []}, [], state=state)
        last, stages = chain[-1], [stage for link in chain for stage in link.way]
        sentences = [*self._deed(last, change, what), *self._causes(chain)]
        keys = {
            "by": "script" if last.way[0].routine.is_script else "automation",
            "chain": [{"entity_id": routine.entity_id, "path": path} for routine, path in stages],
        }
        return WhyEvent(
            change.time,
            [*sentences, *([text("why_inferred")] if late else [])],
            keys,
            [stage.routine for stage in stages],
            (last.way[0].routine, last.trace.run_id) if last.trace else None,
            state,
        )

    def _may_have_set(self, run: JournalRun, var: Var, change: JournalChange) -> bool:
        """A state is compared with each step, further on."""
        demands = RequestedValues(self._hass, self._outlook.catalog, self._journal.calls_of(run), var.entity)
        return not (var.attribute and demands.rule_out_setting(var.attribute, change.old, change.new))

    def _without_a_run(
        self, entity_id: str, change: JournalChange, what: dict[str, Argument], back: bool
    ) -> tuple[str, Text]:
        if change.user_id and not (change.run or back or change.state in DOWN):
            user = self._users.get(change.user_id) or text("why_somebody")
            return "person", text("why_person", user=user, **what)
        entity = self._outlook.catalog[entity_id]
        if sources := sorted(self._outlook.roots(entity_id) - {entity_id}) if not entity.stand_in else []:
            return "unknown", text("why_followed", sources=listing(map(NamedTarget, sources), "or"), **what)
        # A device keeps the context of a command for whatever it does next.
        if is_helper(entity_id) or not (change.unasked or change.run or change.user_id):
            return "unknown", text("why_unknown", **what)
        return "device", text("why_device", **what)

    def _chain(self, run: JournalRun, entity_id: str, change: JournalChange, commands: int) -> list[_Link]:
        """First cause first. It ends where a change only kept the context of a run that asked for another."""
        links: list[_Link] = []
        changed: str | None = entity_id
        state, time = (None if change.attribute else change.state), change.time
        for each in reversed(run.ancestry()):
            routine = async_live_routine(self._hass, each.entity_id) or _gone(each)
            trace = async_trace(self._hass, each.entity_id, each.id)
            if changed is None:
                way: tuple[CallFrame, ...] | None = self._culprits.way_to_signal(routine, trace)
            else:
                way = self._culprits.way(
                    routine, trace, changed, state, time, commands=1 if links else commands
                )
            if way and changed and routine.is_script and way[0].path is None:
                trace, way = self._other_script(each, changed, time) or (trace, way)
            if way is None:
                break
            behaviour = self._outlook.behaviour(routine)
            start = start_of(each, account(trace) if trace else None, behaviour, self._journal)
            links.append(_Link(replace(each, entity_id=way[0].routine.entity_id), trace, start, way))
            changed, state, time = start.entity_id, start.state, each.time
        return links[::-1]

    def _other_script(
        self, run: JournalRun, entity_id: str, time: float
    ) -> tuple[BaseTrace, tuple[CallFrame, ...]] | None:
        """Scripts that one call starts share a context."""
        for script in self._outlook.home.scripts:
            trace = async_trace(self._hass, script.entity_id, run.id)
            way = self._culprits.way(script, trace, entity_id, at=time) if trace else None
            if trace and way and way[0].path:
                return trace, way
        return None

    def _deed(self, link: _Link, change: JournalChange, what: dict[str, Argument]) -> Iterator[Text]:
        switched = change.new in ON_OFF and not change.attribute
        key = f"why_switched_{change.new}" if switched else "why_set"
        yield text(key, who=_stage(link.way[0]), **what)
        if link.way[1:]:
            yield text("why_through", scripts=listing(map(_stage, link.way[1:]), "arrow"))
        if (waited := change.time - link.run.time) >= 1:
            length, start = roughly(waited), link.start
            if start.change and not (start.firing and start.firing.hold):
                yield text("why_after_change", duration=length, change=start.change)
                return
            yield text("why_after_start", duration=length)
        if sentence := link.start.sentence(link.run):
            yield sentence

    def _causes(self, chain: list[_Link]) -> Iterator[Text]:
        for earlier, later in reversed(list(pairwise(chain))):
            if left_out := later.run.depth - earlier.run.depth - 1:
                yield text("why_left_out", count=left_out)
            yield text("why_caused", who=listing(map(_stage, earlier.way), "arrow"))
            if sentence := earlier.start.sentence(earlier.run):
                yield sentence
        if user_id := chain[0].start.user_id:
            yield text("why_first_person", user=self._users.get(user_id) or text("why_somebody"))


def _gone(run: JournalRun) -> Routine:
    return Routine(run.entity_id, run.entity_id, None, {})


def _stage(stage: CallFrame) -> Argument:
    who = text("quoted", text=NamedTarget(stage.routine.entity_id))
    return text("flaw_place", whole=who, place=Location(stage.routine, stage.path)) if stage.path else who
