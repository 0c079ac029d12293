"""What is known at one point of a run, and the templates evaluated there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
import re
from typing import Any

from homeassistant.helpers import config_validation as cv
import probatio

from .. import limits
from ..config.jinja import TemplateSite, is_template, templates_in
from ..config.nodes import Node, as_list
from ..logic.formulas import FALSE, STATE, TRUE, Formula, In, Var
from ..logic.values import canonical
from ..logic.variables import AFTER_TEMPLATE_ERROR
from ..model.behaviour import FlawSite, PathCondition, Pause, StateMention, Step, TriggerIdTest
from ..model.findings import Severity
from ..model.flaws import Flaw
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import TemplateExcerpt, Text
from ..templates.evaluate.home_functions import HomeFunctions
from ..templates.evaluate.operators import truth
from ..templates.evaluate.symbols import (
    ANY_NAME,
    FAILED,
    UNDEFINED,
    Lazy,
    Ref,
    Symbol,
    choice,
    either,
    forced,
    lift,
    options,
    unknown,
)
from ..templates.lint.inspector import where
from .builder import BehaviourBuilder
from .missing_names import absence, named_by, unlisted

_UNITS = ("days", "hours", "minutes", "seconds", "milliseconds")
# Far fewer than overflow a `timedelta`.
_MANY_UNITS = 1_000_000
_TRIGGER_ID = re.compile(r"\s*\{\{\s*trigger\.id\s*\}\}\s*")


@dataclass(slots=True, eq=False)
class RunVariables:
    """What a run carries from step to step. It is replaced, never changed, so branches can share it."""

    names: Mapping[str, Any]
    helpers: Mapping[Var, Any]
    """The helpers it has just set."""
    pause: Pause | None = None
    prompt: bool = True

    def with_names(self, names: Mapping[str, Any]) -> RunVariables:
        """With these variables in place of its own."""
        return RunVariables(names, self.helpers, self.pause, self.prompt)

    def with_pause(self, pause: Pause | None) -> RunVariables:
        """With this waiting behind it."""
        return RunVariables(self.names, self.helpers, pause, self.prompt)

    def overtaken(self) -> RunVariables:
        """After a step during which another automation can get ahead."""
        return RunVariables(self.names, self.helpers, self.pause, False) if self.prompt else self


class _Deferred(Lazy):
    """A template that nothing has needed yet."""

    __slots__ = ()


@dataclass(slots=True)
class Scope:
    """A point inside one block of steps."""

    reading: BehaviourBuilder
    routine: Routine
    memory: RunVariables
    guard: Formula = TRUE
    late: Formula = FALSE
    via: tuple[str, ...] = ()
    depth: int = 0
    caller: Location | None = None
    way: PathCondition | None = None
    path: str = ""
    """Of the trigger, condition or step that is being read."""

    def enter(self, test: Formula, way: PathCondition | None = None) -> Scope:
        """The scope of a block that runs if the test holds. `way` says so in the user's conditions."""
        return Scope(
            self.reading,
            self.routine,
            self.memory,
            self.guard if test is TRUE else self.guard & test,
            self.late,
            self.via,
            self.depth + 1,
            self.caller,
            way or self.way,
            self.path,
        )

    def step(self, location: Location, action: str | Text, test: Formula = TRUE) -> Step:
        """A step that is taken here if the test holds."""
        guard, memory = self.guard if test is TRUE else self.guard & test, self.memory
        step = Step(
            location, action, guard, self.late, memory.pause, self.via, memory.prompt, self.caller, self.way
        )
        step.arms = self.reading.arms
        return step

    def reaches(self, test: Formula = TRUE) -> bool:
        """False if constants and the firing alone rule it out."""
        return bool(self.guard.firings & test.firings & self.reading.bits)

    def read(self, entity_id: str, attribute: str = STATE) -> Any:
        """The value of an entity's state or attribute."""
        return _read(self.memory.helpers, self.reading.when, entity_id, attribute)

    def world(self) -> HomeFunctions:
        """The home as templates see it here."""
        when = self.reading.when
        return HomeFunctions(
            self.reading.catalog, partial(_read, self.memory.helpers, when), when, self.reading.clock
        )

    def value(self, config: Any, **names: Any) -> Any:
        """Configuration with its templates evaluated."""
        if not isinstance(config, (dict, list)) and not is_template(config):
            return config
        variables = {**self.memory.names, **names} if names else self.memory.names
        value = self.reading.templates.value(config, variables, self.world())
        self._collect()
        return value

    def deferred(self, config: Any) -> Any:
        """Like `value`, but put off until it is used if following it just for its flaws is not worth it."""
        if not (sites := templates_in(config)):
            return config
        if self._is_worth_inspecting(sites):
            return self.value(config)
        names, parser = self.memory.names, self.reading.templates.parser
        read = [ANY_NAME, *(name for site in sites for name in parser.words(site.text))]
        needed = {name: names[name] for name in read if name in names}
        return _Deferred(partial(self.enter(TRUE)._late_value, config, needed, self.world()), needed.values())

    def _is_worth_inspecting(self, sites: tuple[TemplateSite, ...]) -> bool:
        """A script's long templates are followed when it is read on its own."""
        if self.via:
            waiting = [name for name, value in self.memory.names.items() if _is_put_off(value)]
            short = sum(len(site.text) for site in sites) <= limits.INSPECTED_LENGTH
            return short and not any(name in site.text for name in waiting for site in sites)
        inputs = self.routine.inputs
        if not inputs or not inputs.foreign or self.reading.templates.work <= limits.INSPECTED_WORK:
            return True
        given = f"{self.path}/".startswith(self.reading.given_places)
        return given or any("trigger.id" in site.text for site in sites)

    def _late_value(self, config: Any, names: Mapping[str, Any], world: HomeFunctions) -> Any:
        """This happens in the middle of another template, whose notes are kept apart."""
        notes = self.reading.templates.notes
        waiting = notes.flaws, notes.references, notes.states, notes.raises
        notes.flaws, notes.references, notes.states = [], [], []
        value = self.reading.templates.value(config, names, world)
        self._collect()
        notes.flaws, notes.references, notes.states, notes.raises = waiting
        return usable(value)

    def checked(self, config: Any, *, later: bool = False) -> tuple[Any, bool]:
        """The value, and whether no template in it has a flaw that already explains what it gives."""
        flaw_sites = self.reading.flaw_sites
        known, value = len(flaw_sites), self.deferred(config) if later else self.value(config)
        return value, all(each.flaw.severity is Severity.NOTE for each, _ in flaw_sites[known:])

    def test(self, text: str, *, lenient: bool = False) -> Formula:
        """When a template comes out true."""
        test = self.reading.templates.test(str(text), self.memory.names, self.world(), lenient=lenient)
        self._collect(test)
        return test

    def _collect(self, test: Formula | None = None) -> None:
        """Give what the latest templates have shown its place."""
        notes = self.reading.templates.notes
        for flaw, identity in notes.flaws:
            self.flag(flaw, identity)
        for kind, name, inside, when, template in notes.references:
            if absent := (absence if kind == "entity_id" else unlisted)(self.reading.catalog, kind, name):
                self.flag(
                    replace(absent, inside=inside, when=when, excerpt=TemplateExcerpt(template, 0, name))
                )
        for entity_id, states, negated in notes.states:
            atoms = [a for a in test.atoms if type(a) is In and a.var.entity == entity_id] if test else []
            excluded = all(atom.values.inverted for atom in atoms) if atoms else negated
            self.mention(entity_id, as_list(states), excluded=excluded)
        notes.flaws, notes.references, notes.states = [], [], []

    def flag(self, flaw: Flaw, identity: int | None = None) -> None:
        """Record a flaw of the present place. With an identity, it holds only if that is never sound."""
        if self.guard is FALSE or (self.via and flaw.fragile):
            return
        flaw_site = FlawSite(flaw, Location(self.routine, self.path), self.guard, self.way, self.caller)
        self.reading.flaw_sites.append((flaw_site, identity))
        self.reading.sources.budget.spend(limits.STEP_WORK)

    def refer(self, kind: str, name: str, when: Formula = TRUE) -> None:
        """The present place names an action, or what a target's key holds."""
        if flaw := absence(self.reading.catalog, kind, name):
            flaw.when = when
            self.flag(flaw)

    def look_at(self, node: Node) -> None:
        """Move to a trigger or condition."""
        self.path = node.path
        for kind, name in named_by(node, self.reading.catalog):
            self.refer(kind, name)

    def survive(self, step: Mapping[str, Any]) -> None:
        """The run ends here for each trigger on which a template of this step has raised."""
        notes = self.reading.templates.notes
        if notes.raises is not FALSE and not notes.raises.atoms and not step.get("continue_on_error"):
            self.guard &= ~notes.raises | AFTER_TEMPLATE_ERROR
        notes.raises = FALSE

    def enabled(self, config: Mapping[str, Any], *, variables: bool = True) -> Formula:
        """A step's, condition's or trigger's `enabled`. Not each of them is given the `variables`."""
        if (setting := config.get("enabled", True)) is True:
            return TRUE
        if is_template(setting):
            names = self.memory.names if variables else {}
            test = truth(self.reading.templates.value(setting, names, self.world()), setting)
            self._collect()
        else:
            test = TRUE if cv.boolean(setting) else FALSE
        self.reading.switched_off |= test is not TRUE
        return test

    def assign(self, variables: Any, *, keep: Mapping[str, Any] | None = None) -> None:
        """Evaluate `variables` in order. Names in `keep` were given from outside, and win."""
        if variables:
            names = dict(self.memory.names)
            self.memory = self.memory.with_names(names)
            for name, config in variables.items():
                if not keep or name not in keep:
                    names[name] = usable(self.deferred(config))
                    if isinstance(config, str) and _TRIGGER_ID.fullmatch(config):
                        self.reading.templates.id_names.add(name)
                    else:
                        self.reading.templates.id_names.discard(name)

    def define(self, **names: Any) -> None:
        """Give names values."""
        self.memory = self.memory.with_names({**self.memory.names, **names})

    def mention(self, entity_id: str, states: list[Any], *, excluded: bool = False) -> None:
        """Note named states that may not exist. A called script's are noted when it is read on its own."""
        catalog = self.reading.catalog
        if self.via:
            return
        if known := catalog.states(entity_id):
            if all(state in known for state in states):
                return
        elif not catalog[entity_id].numeric and not catalog[entity_id].template:
            return
        if not any(isinstance(state, Symbol) for state in states):
            location = Location(self.routine, self.path)
            mention = StateMention(
                location, entity_id, tuple(map(canonical, states)), excluded != self.reading.negated
            )
            self.reading.mentions.append(mention)

    def note_ids(self, path: str) -> None:
        """Record the trigger ids that templates have tested since the last call."""
        if tested := self.reading.templates.tested_ids:
            if not self.via:
                self.reading.tested_ids += [
                    TriggerIdTest(item, Location(self.routine, path), True) for item in tested
                ]
            tested.clear()

    def merged(self, test: Formula, then: RunVariables, otherwise: RunVariables) -> RunVariables:
        """The memory after a fork."""
        if then is otherwise or test is TRUE or test is FALSE:
            return otherwise if test is FALSE else then
        names, helpers = then.names, then.helpers
        if names is not otherwise.names:
            names = {
                name: _either(test, names.get(name, UNDEFINED), otherwise.names.get(name, UNDEFINED))
                for name in {**names, **otherwise.names}
            }
        if helpers is not otherwise.helpers:
            unset = {var: Ref(var.at(self.reading.when), "text") for var in {**helpers, **otherwise.helpers}}
            helpers = {
                var: either(test, helpers.get(var, old), otherwise.helpers.get(var, old))
                for var, old in unset.items()
            }
        return RunVariables(
            names, helpers, longer(then.pause, otherwise.pause), then.prompt and otherwise.prompt
        )


def _read(helpers: Mapping[Var, Any], when: int, entity_id: str, attribute: str) -> Any:
    if helpers and (var := Var(entity_id, attribute)) in helpers:
        return helpers[var]
    return Ref(Var(entity_id, attribute, when), "any" if attribute else "text")


def usable(value: Any) -> Any:
    """A variable's value where its template did not raise, so that one cause is not found again later."""
    if value is FAILED:
        return unknown("failed")
    if where(value, FAILED) is FALSE:
        return value
    return choice((guard, option) for guard, option in options(value) if option is not FAILED)


def _is_put_off(value: Any) -> bool:
    return isinstance(value, _Deferred) and bool(value.depth)


def _either(test: Formula, then: Any, otherwise: Any) -> Any:
    if then is otherwise:
        return then
    return Lazy(lambda: either(test, forced(then), forced(otherwise)), (then, otherwise))


def longer(first: Pause | None, second: Pause | None) -> Pause | None:
    """The pause that covers either of two."""
    if first is None or second is None or first is second:
        return first or second
    length = None if first.seconds is None or second.seconds is None else max(first.seconds, second.seconds)
    return Pause(length, min(first.since, second.since), first.watched | second.watched)


def seconds(duration: Any) -> float | None:
    """A duration in any of Home Assistant's spellings, or None if it is not a constant one."""
    if isinstance(duration, Symbol):
        return None
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    if isinstance(duration, dict) and duration and all(map(_is_whole_units, duration.items())):
        return timedelta(**duration).total_seconds()
    # `cv.time_period` tries each spelling in turn, and its exceptions keep the whole stack alive.
    as_text = cv.time_period_str if ":" in str(duration) else cv.time_period_seconds
    try:
        period: timedelta = (cv.time_period_dict if isinstance(duration, dict) else as_text)(duration)
    except probatio.Invalid, OverflowError, ValueError:
        return None
    return period.total_seconds()


def _is_whole_units(part: tuple[Any, Any]) -> bool:
    """What the editor writes needs no schema."""
    unit, count = part
    return unit in _UNITS and type(count) is int and 0 <= count < _MANY_UNITS


def member(scope: Scope, owner: Any, key: str) -> Any:
    """`owner[key]`, for an owner that may be symbolic."""
    return lift(("item", scope.reading.when), scope.world().member, forced(owner), key)
