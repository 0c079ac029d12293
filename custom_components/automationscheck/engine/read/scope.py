"""What is known at one point of a run, and the templates evaluated there."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
import re
from typing import Any, NamedTuple

from homeassistant.helpers import config_validation as cv
import probatio

from ..logic.formulas import FALSE, STATE, TRUE, Formula, In, Var
from ..logic.values import canonical
from ..model.behaviour import IdTest, Mention, Pause, Premise
from ..model.home import Routine
from ..model.location import Location
from ..syntax.jinja import is_template, sites_in
from ..syntax.nodes import as_list
from ..templates.operators import truth
from ..templates.symbols import ANY_NAME, UNDEFINED, Lazy, Ref, Symbol, either, forced, lift
from ..templates.world import World
from .reading import Reading

_TRIGGER_ID = re.compile(r"\s*\{\{\s*trigger\.id\s*\}\}\s*")


class Memory(NamedTuple):
    """What a run carries from step to step. It is replaced, never changed, so branches can share it."""

    names: Mapping[str, Any]
    helpers: Mapping[Var, Any]
    """The helpers it has just set."""
    pause: Pause | None = None
    prompt: bool = True


@dataclass(slots=True)
class Scope:
    """A point inside one block of steps."""

    reading: Reading
    routine: Routine
    memory: Memory
    guard: Formula = TRUE
    late: Formula = FALSE
    via: tuple[str, ...] = ()
    depth: int = 0
    caller: Location | None = None
    way: Premise | None = None

    def enter(self, test: Formula, way: Premise | None = None) -> Scope:
        """The scope of a block that runs if the test holds. `way` says so in the user's conditions."""
        return Scope(
            self.reading,
            self.routine,
            self.memory,
            self.guard & test,
            self.late,
            self.via,
            self.depth + 1,
            self.caller,
            way or self.way,
        )

    def reaches(self, test: Formula = TRUE) -> bool:
        """False if constants and the firing alone rule it out."""
        return bool(self.guard.firings & test.firings & self.reading.bits)

    def read(self, entity_id: str, attribute: str = STATE) -> Any:
        """The value of an entity's state or attribute."""
        return _read(self.memory.helpers, self.reading.when, entity_id, attribute)

    def world(self) -> World:
        """The home as templates see it here."""
        when = self.reading.when
        return World(self.reading.catalog, partial(_read, self.memory.helpers, when), when)

    def lazy(self, config: Any) -> Any:
        """Like `value`, but put off until it is used. Tests of the trigger id are looked at right away."""
        if not (sites := sites_in(config)):
            return config
        if any("trigger.id" in site.text for site in sites):
            return self.value(config)
        names, templates = self.memory.names, self.reading.templates
        read = [ANY_NAME, *(name for site in sites for name in templates.parser.names(site.text))]
        needed = {name: names[name] for name in read if name in names}
        return Lazy(partial(templates.value, config, needed, self.world()), needed.values())

    def value(self, config: Any, **names: Any) -> Any:
        """Configuration with its templates evaluated."""
        if not isinstance(config, (dict, list)) and not is_template(config):
            return config
        variables = {**self.memory.names, **names} if names else self.memory.names
        return self.reading.templates.value(config, variables, self.world())

    def test(self, text: str, path: str, *, lenient: bool = False) -> Formula:
        """When a template comes out true."""
        templates = self.reading.templates
        test = templates.test(str(text), self.memory.names, self.world(), lenient=lenient)
        for entity_id, states in templates.named_states:
            atoms = [a for a in test.atoms if type(a) is In and a.var.entity == entity_id.lower()]
            excluded = bool(atoms) and all(atom.values.inverted for atom in atoms)
            self.mention(path, entity_id.lower(), as_list(states), excluded=excluded)
        return test

    def enabled(self, config: Mapping[str, Any], *, variables: bool = True) -> Formula:
        """A step's, condition's or trigger's `enabled`. Not each of them is given the `variables`."""
        if (setting := config.get("enabled", True)) is True:
            return TRUE
        if is_template(setting):
            names = self.memory.names if variables else {}
            test = truth(self.reading.templates.value(setting, names, self.world()), setting)
        else:
            test = TRUE if cv.boolean(setting) else FALSE
        self.reading.switched_off |= test is not TRUE
        return test

    def assign(self, variables: Any, *, keep: Mapping[str, Any] | None = None) -> None:
        """Evaluate `variables` in order. Names in `keep` were given from outside, and win."""
        if variables:
            names = dict(self.memory.names)
            self.memory = self.memory._replace(names=names)
            for name, config in variables.items():
                if not keep or name not in keep:
                    names[name] = self.lazy(config)
                    if isinstance(config, str) and _TRIGGER_ID.fullmatch(config):
                        self.reading.templates.id_names.add(name)
                    else:
                        self.reading.templates.id_names.discard(name)

    def define(self, **names: Any) -> None:
        """Give names values."""
        self.memory = self.memory._replace(names={**self.memory.names, **names})

    def mention(self, path: str, entity_id: str, states: list[Any], *, excluded: bool = False) -> None:
        """Note named states that may not exist. A called script's are noted when it is read on its own."""
        known = self.reading.catalog.states(entity_id)
        if self.via or not known or all(state in known for state in states):
            return
        if not any(isinstance(state, Symbol) for state in states):
            location = Location(self.routine, path)
            mention = Mention(
                location, entity_id, tuple(map(canonical, states)), excluded != self.reading.negated
            )
            self.reading.mentions.append(mention)

    def note_ids(self, path: str) -> None:
        """Record the trigger ids that templates have tested since the last call."""
        if tested := self.reading.templates.tested_ids:
            if not self.via:
                self.reading.tested_ids += [
                    IdTest(item, Location(self.routine, path), True) for item in tested
                ]
            tested.clear()

    def merged(self, test: Formula, then: Memory, otherwise: Memory) -> Memory:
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
        return Memory(names, helpers, longer(then.pause, otherwise.pause), then.prompt and otherwise.prompt)


def _read(helpers: Mapping[Var, Any], when: int, entity_id: str, attribute: str) -> Any:
    if helpers and (var := Var(entity_id, attribute)) in helpers:
        return helpers[var]
    return Ref(Var(entity_id, attribute, when), "any" if attribute else "text")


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
    # `cv.time_period` tries each spelling in turn, and its exceptions keep the whole stack alive.
    as_text = cv.time_period_str if ":" in str(duration) else cv.time_period_seconds
    try:
        period: timedelta = (cv.time_period_dict if isinstance(duration, dict) else as_text)(duration)
    except probatio.Invalid, OverflowError, ValueError:
        return None
    return period.total_seconds()


def member(scope: Scope, owner: Any, key: str) -> Any:
    """`owner[key]`, for an owner that may be symbolic."""
    return lift(("item", scope.reading.when), scope.world().member, forced(owner), key)
