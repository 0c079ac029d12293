"""Ground truth: try every state of a small home and every single change, and watch what runs.

Where one automation starts another, two quick changes of one entity are tried too.
The clock stands still, so nothing after a delay, a wait or a `for:` is seen.
"""

import asyncio
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

from homeassistant.core import Context, Event, callback

from .home import Home

ENDLESS_DEPTH = 14
MOST_RUNS = 400
HELPERS = ("input_boolean", "input_select")


@dataclass
class Truth:
    """What Home Assistant did; automations are named by entity id."""

    conflicts: set[tuple[frozenset[str], str]] = field(default_factory=set)
    cycles: set[frozenset[str]] = field(default_factory=set)  # a run led back to its own automation
    runaways: set[str] = field(default_factory=set)  # ... and in at least one try never stopped
    endless: set[frozenset[str]] = field(default_factory=set)  # ... after one change, in both orders


class Replay:
    def __init__(self, home: Home) -> None:
        self.home, self.hass = home, home.hass
        self.runs: dict[str, tuple[str, str | None]] = {}
        self.helper_writes: list[tuple[str, str, dict[str, Any]]] = []
        self.activity = 0
        self.automations = [s.entity_id for s in self.hass.states.async_all("automation") if s.state == "on"]
        self.domains = {e: spec["states"] for e, spec in home.entities.items()}
        for state in self.hass.states.async_all(HELPERS):
            self.domains[state.entity_id] = state.attributes.get("options", ["off", "on"])
        self.hass.bus.async_listen("*", self._record)

    @callback
    def _record(self, event: Event) -> None:
        self.activity += 1
        if event.event_type == "automation_triggered":
            self.runs[event.context.id] = (event.data["entity_id"], event.context.parent_id)
        elif event.event_type == "state_changed" and event.data["entity_id"].startswith(HELPERS):
            values = {"state": event.data["new_state"].state}
            self.helper_writes.append((event.context.id, event.data["entity_id"], values))

    async def explore(self) -> Truth:
        """A loop counts as endless only if it is so whether devices answer together or one by one."""
        truth = Truth()
        for values in product(*self.domains.values()):
            start = dict(zip(self.domains, values, strict=True))
            for entity_id, states in self.domains.items():
                for state in states:
                    if state != start[entity_id]:
                        await self._try_change(start, entity_id, state, truth)
        await self._reset({entity_id: states[0] for entity_id, states in self.domains.items()})
        return truth

    async def _try_change(self, start: dict[str, Any], entity_id: str, state: Any, truth: Truth) -> None:
        endless = await self._try(start, entity_id, [state], truth, together=True)
        if not any(parent in self.runs for _, parent in self.runs.values()):
            return
        also = await self._try(start, entity_id, [state], truth, together=False)
        if endless and also:
            truth.endless.add(endless | also)
            return
        for second in self.domains[entity_id]:
            if second != state:
                await self._try(start, entity_id, [state, second], truth, together=False)

    async def _try(
        self, start: dict[str, Any], entity_id: str, changes: list[Any], truth: Truth, *, together: bool
    ) -> frozenset[str]:
        await self._reset(start)
        wire = self.home.wire
        for state in changes:
            cause = Context()
            await self._set(entity_id, state, cause)
            await self._settle()
            self._note_conflicts(cause, truth)
        for _ in range(ENDLESS_DEPTH + 2):
            batch, wire.pending = wire.pending, []
            if not batch or len(self.runs) > MOST_RUNS:
                break
            for command in batch:
                command.answer()
                if not together:
                    await self._settle()
            await self._settle()
        return self._note_cycles(truth)

    async def _reset(self, start: dict[str, Any]) -> None:
        component = self.hass.data["automation"]
        for entity_id in self.automations:
            await component.get_entity(entity_id).async_turn_off()
        for script in self.hass.data["script"].entities:
            if script.is_on:
                await script.async_turn_off()
        for entity_id, state in start.items():
            if self.hass.states.get(entity_id).state != str(state) or entity_id in self.home.devices:
                await self._set(entity_id, state, Context())
        await self._settle()
        for entity_id in self.automations:
            await component.get_entity(entity_id).async_turn_on()
        for log in (self.runs, self.helper_writes, self.home.wire.pending, self.home.wire.sent):
            log.clear()

    async def _set(self, entity_id: str, state: Any, context: Context) -> None:
        domain, target = entity_id.split(".")[0], {"entity_id": entity_id}
        if device := self.home.devices.get(entity_id):
            device.report({"state": state}, context)
        elif domain == "input_boolean":
            await self.hass.services.async_call(domain, f"turn_{state}", target, True, context)
        elif domain == "input_select":
            await self.hass.services.async_call(
                domain, "select_option", {**target, "option": state}, True, context
            )
        else:
            self.hass.states.async_set(entity_id, str(state), context=context)

    async def _settle(self) -> None:
        quiet = 0
        while quiet < 12 and len(self.runs) <= MOST_RUNS:
            before = self.activity
            await asyncio.sleep(0)
            quiet = quiet + 1 if self.activity == before else 0

    def _note_conflicts(self, cause: Context, truth: Truth) -> None:
        commands = [(c.context.id, c.device.entity_id, c.changes) for c in self.home.wire.sent]
        final: dict[tuple[str, str], dict[tuple[str, str], Any]] = {}
        for context_id, entity_id, values in commands + self.helper_writes:
            automation, parent = self.runs.get(context_id, (None, None))
            if parent == cause.id:
                for name, value in values.items():
                    final.setdefault((entity_id, name), {})[automation, context_id] = value
        for (entity_id, _), by_run in final.items():
            for ((a, _), first), ((b, _), second) in combinations(by_run.items(), 2):
                if a != b and first != second:
                    truth.conflicts.add((frozenset({a, b}), entity_id))

    def _note_cycles(self, truth: Truth) -> frozenset[str]:
        endless: set[str] = set()
        for automation, parent in self.runs.values():
            chain = [automation]
            while parent in self.runs and len(chain) < ENDLESS_DEPTH:
                ancestor, parent = self.runs[parent]
                chain.append(ancestor)
            if automation in chain[1:]:
                truth.cycles.add(frozenset(chain[: chain.index(automation, 1)]))
            if len(chain) == ENDLESS_DEPTH or (len(self.runs) > MOST_RUNS and len(chain) > 4):
                endless.update(chain)
        truth.runaways |= endless
        return frozenset(endless)
