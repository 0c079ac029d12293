"""Tracks the guard and variables at one point of a run, and evaluates templates there."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
import re
from typing import Any

from homeassistant.helpers import config_validation as cv

from .. import limits
from ..config.jinja import TemplateSite, is_template, templates_in
from ..config.tree_nodes import Node, as_list
from ..domains.states import is_presence_label, is_tracked
from ..logic.formulas import FALSE, STATE, TRUE, Formula, In, Var
from ..logic.special_variables import AFTER_TEMPLATE_ERROR
from ..logic.value_sets import canonical
from ..model.behaviour import FlawSite, PathCondition, Pause, StateMention, Step, TriggerIdTest
from ..model.findings import Severity
from ..model.flaws import Flaw
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import TemplateExcerpt, Text
from ..templates.evaluate.evaluator import written_ids
from ..templates.evaluate.home_functions import HomeFunctions
from ..templates.evaluate.operators import truth
from ..templates.evaluate.symbols import (
    ANY_NAME,
    FAILED,
    UNDEFINED,
    Lazy,
    Ref,
    choice,
    either,
    forced,
    has_symbols,
    lift,
    options,
    unknown,
)
from ..templates.lint.inspector import where
from .behaviour_builder import BehaviourBuilder
from .missing_names import missing_attributes, missing_flaw, named_by, unlisted_flaw

_TRIGGER_ID = re.compile(r"\s*\{\{\s*trigger\.id\s*\}\}\s*")


class HelperValues(dict[Var, Any]):
    """The values of the helpers that a run has just set."""

    def __init__(self, values: Mapping[Var, Any] | None = None) -> None:
        super().__init__(values or ())
        self.key = object()
        """A cache key for these values. Using the values themselves would make a reference cycle."""


NO_HELPERS = HelperValues()


@dataclass(slots=True, eq=False)
class RunVariables:
    """The variables, helper values and waits that a run carries along. Never mutated: branches share it."""

    names: Mapping[str, Any]
    helpers: HelperValues
    pause: Pause | None = None
    prompt: bool = True

    def with_names(self, names: Mapping[str, Any]) -> RunVariables:
        """Return a copy with these template variables instead."""
        return RunVariables(names, self.helpers, self.pause, self.prompt)

    def with_pause(self, pause: Pause | None) -> RunVariables:
        """Return a copy with this pause as the waiting done so far."""
        return RunVariables(self.names, self.helpers, pause, self.prompt)

    def after_yield(self) -> RunVariables:
        """Return a copy which notes that another automation may have run in between."""
        return RunVariables(self.names, self.helpers, self.pause, False) if self.prompt else self


_NO_VARIABLES = RunVariables({}, NO_HELPERS)


class _Deferred(Lazy):
    """A template whose evaluation is put off until its value is used."""

    __slots__ = ()


@dataclass(slots=True)
class Scope:
    """The reader's position in a block of steps, with the guard and variables that apply there."""

    builder: BehaviourBuilder
    routine: Routine
    run_vars: RunVariables
    guard: Formula = TRUE
    late: Formula = FALSE
    via: tuple[str, ...] = ()
    depth: int = 0
    caller: Location | None = None
    way: PathCondition | None = None
    path: str = ""
    """The path of the trigger, condition or step that is being read."""
    limited: bool = False
    """Whether Home Assistant renders the templates here as limited ones, which cannot read the home."""

    def enter(self, test: Formula, way: PathCondition | None = None) -> Scope:
        """Return the scope of a nested block that runs if `test` holds. `way` is that test as written."""
        return Scope(
            self.builder,
            self.routine,
            self.run_vars,
            self.guard if test is TRUE else self.guard & test,
            self.late,
            self.via,
            self.depth + 1,
            self.caller,
            way or self.way,
            self.path,
        )

    def step(self, location: Location, action: str | Text, test: Formula = TRUE) -> Step:
        """Return a `Step` at the current position, taken if the test holds."""
        guard, run_vars = self.guard if test is TRUE else self.guard & test, self.run_vars
        step = Step(
            location,
            action,
            guard,
            self.late,
            run_vars.pause,
            self.via,
            run_vars.prompt,
            self.caller,
            self.way,
        )
        step.arms, step.when = self.builder.arms, self.builder.when
        return step

    def reaches(self, test: Formula = TRUE) -> bool:
        """Whether a run can get here with the test true, judging only by constants and firings."""
        return bool(self.guard.firings & test.firings & self.builder.bits)

    def read(self, entity_id: str, attribute: str = STATE) -> Any:
        """Return the symbolic value of an entity's state or attribute at this point of the run."""
        return _read(self.run_vars.helpers, self.builder.when, entity_id, attribute)

    def home(self) -> HomeFunctions:
        """Return the functions through which templates read the home at this point of the run."""
        read = partial(_read, self.run_vars.helpers, self.builder.when)
        home = HomeFunctions(self.builder.catalog, read, self.builder.when, self.builder.clock)
        home.limited = self.limited
        if self.run_vars.helpers:
            # Two branches can be at the same point of the run, and have set their helpers differently.
            home.moment = home.when, self.run_vars.helpers.key
        return home

    def limited_value(self, config: Any) -> Any:
        """Evaluate a setting that takes only limited templates, such as a trigger's time or event data."""
        return (replace(self, limited=True) if templates_in(config) else self).value(config)

    def value(self, config: Any, **names: Any) -> Any:
        """Return a piece of configuration with its templates evaluated, and record their flaws."""
        if not isinstance(config, (dict, list)) and not is_template(config):
            return config
        variables = {**self.run_vars.names, **names} if names else self.run_vars.names
        value = self.builder.templates.value(config, variables, self.home())
        self._collect()
        return value

    def deferred(self, config: Any) -> Any:
        """Evaluate configuration now, or lazily if searching its templates for flaws would cost too much."""
        if not (sites := templates_in(config)):
            return config
        if self._is_worth_inspecting(sites):
            return self.value(config)
        names, parser = self.run_vars.names, self.builder.templates.parser
        read = {ANY_NAME}.union(*[parser.words(site.text) for site in sites])
        needed = {name: names[name] for name in sorted(names.keys() & read)}
        # The result may become one of the variables, so keeping them all would make a reference cycle.
        later = self.enter(TRUE)
        later.run_vars = _NO_VARIABLES
        return _Deferred(partial(later._late_value, config, needed, self.home()), needed.values())

    def _is_worth_inspecting(self, sites: tuple[TemplateSite, ...]) -> bool:
        """Whether to evaluate templates now. A script's long ones are checked when it is read alone."""
        if self.via:
            waiting = [name for name, value in self.run_vars.names.items() if _is_deferred(value)]
            short = sum(len(site.text) for site in sites) <= limits.INSPECTED_LENGTH
            return short and not any(name in site.text for name in waiting for site in sites)
        inputs = self.routine.inputs
        if not inputs or not inputs.foreign or self.builder.templates.work <= limits.INSPECTED_WORK:
            return True
        return f"{self.path}/".startswith(self.builder.given_places) or not self._note_known_ids(sites)

    def _note_known_ids(self, sites: tuple[TemplateSite, ...]) -> bool:
        """Record the trigger ids that templates test, and return False instead if one may not exist."""
        templates = self.builder.templates
        trees = (templates.parser.tree(site.text) for site in sites if "trigger.id" in site.text)
        if not (tested := [each for tree in trees if tree for each in written_ids(tree)]):
            return True
        if all_exist := {trigger.id for trigger in self.builder.triggers}.issuperset(tested):
            templates.tested_ids += filter(None, tested)
        return all_exist

    def _late_value(self, config: Any, names: Mapping[str, Any], home: HomeFunctions) -> Any:
        """Evaluate a deferred template in the middle of another one, keeping their notes apart."""
        notes = self.builder.templates.notes
        waiting = notes.flaws, notes.references, notes.states, notes.raises
        notes.flaws, notes.references, notes.states = [], [], []
        value = self.builder.templates.value(config, names, home)
        self._collect()
        notes.flaws, notes.references, notes.states, notes.raises = waiting
        return usable(value)

    def checked(self, config: Any, *, later: bool = False) -> tuple[Any, bool]:
        """Return the evaluated configuration, and whether its templates were free of errors and warnings."""
        flaw_sites = self.builder.flaw_sites
        known, value = len(flaw_sites), self.deferred(config) if later else self.value(config)
        return value, all(each.flaw.severity is Severity.NOTE for each, _ in flaw_sites[known:])

    def test(self, text: str, *, lenient: bool = False) -> Formula:
        """Return the formula for a template being true, and record its flaws."""
        test = self.builder.templates.test(str(text), self.run_vars.names, self.home(), lenient=lenient)
        self._collect(test)
        return test

    def _collect(self, test: Formula | None = None) -> None:
        """Record the flaws and state mentions of the latest templates at the current location."""
        notes = self.builder.templates.notes
        for flaw, identity in notes.flaws:
            self.flag(flaw, identity)
        for kind, name, inside, when, template in notes.references:
            find_flaw = missing_flaw if kind == "entity_id" else unlisted_flaw
            if absent := find_flaw(self.builder.catalog, kind, name):
                excerpt = TemplateExcerpt(template, 0, name)
                self.flag(replace(absent, inside=inside, when=when, excerpt=excerpt))
        for entity_id, states, negated in notes.states:
            atoms = [a for a in test.atoms if type(a) is In and a.var.entity == entity_id] if test else []
            excluded = all(atom.values.inverted for atom in atoms) if atoms else negated
            self.mention(entity_id, as_list(states), excluded=excluded)
        notes.flaws, notes.references, notes.states = [], [], []

    def flag(self, flaw: Flaw, identity: Hashable = None) -> None:
        """Record a flaw here. With an `identity`, one sound use of that test or step cancels the flaw."""
        if self.guard is FALSE or (self.via and flaw.fragile):
            return
        flaw_site = FlawSite(flaw, Location(self.routine, self.path), self.guard, self.way, self.caller)
        self.builder.flaw_sites.append((flaw_site, identity))
        self.builder.context.budget.spend(limits.STEP_WORK)

    def refer(self, kind: str, name: str, when: Formula = TRUE) -> None:
        """Flag an action, entity or other target that is named here, if it does not exist."""
        if flaw := missing_flaw(self.builder.catalog, kind, name):
            flaw.when = when
            self.flag(flaw)

    def visit(self, node: Node) -> None:
        """Move to a trigger or condition, and flag the missing entities and other names in it."""
        self.path = node.path
        for kind, name in named_by(node, self.builder.catalog):
            self.refer(kind, name)
        if "attribute" in node.config:
            for flaw in missing_attributes(node, self.builder.catalog):
                self.flag(flaw)

    def stop_on_error(self, step: Mapping[str, Any]) -> None:
        """Narrow the guard to exclude the firings for which a template of this step raises an error."""
        notes = self.builder.templates.notes
        if notes.raises is not FALSE and not notes.raises.atoms and not step.get("continue_on_error"):
            self.guard &= ~notes.raises | AFTER_TEMPLATE_ERROR
        notes.raises = FALSE

    def enabled(self, config: Mapping[str, Any], *, variables: bool = True, limited: bool = True) -> Formula:
        """Return the formula of an `enabled` setting. The flags say how its template is rendered."""
        if (setting := config.get("enabled", True)) is True:
            return TRUE
        if is_template(setting):
            names = self.run_vars.names if variables else {}
            home = replace(self, limited=limited).home()
            test = truth(self.builder.templates.value(setting, names, home), setting)
            self._collect()
        else:
            test = TRUE if cv.boolean(setting) else FALSE
        self.builder.switched_off |= test is not TRUE
        return test

    def assign(self, variables: Any, *, keep: Mapping[str, Any] | None = None) -> None:
        """Evaluate a `variables` block in order. Names in `keep` were passed in, and keep their values."""
        if variables:
            names = dict(self.run_vars.names)
            self.run_vars = self.run_vars.with_names(names)
            for name, config in variables.items():
                if not keep or name not in keep:
                    names[name] = usable(self.deferred(config))
                    if isinstance(config, str) and _TRIGGER_ID.fullmatch(config):
                        self.builder.templates.id_names.add(name)
                    else:
                        self.builder.templates.id_names.discard(name)

    def define(self, **names: Any) -> None:
        """Set template variables to values that are already evaluated."""
        self.run_vars = self.run_vars.with_names({**self.run_vars.names, **names})

    def mention(self, entity_id: str, states: list[Any], *, excluded: bool = False) -> None:
        """Record states that an entity is compared with but may never have, for a later check."""
        # Those of a called script are recorded when the script is read on its own.
        catalog = self.builder.catalog
        if self.via:
            return
        if known := catalog.states(entity_id):
            if all(state in known for state in states):
                return
        elif is_tracked(entity_id):
            if not any(map(is_presence_label, states)):
                return
        elif not catalog[entity_id].numeric and not catalog[entity_id].template:
            return
        if not has_symbols(states):
            location = Location(self.routine, self.path)
            values, excluded = tuple(map(canonical, states)), excluded != self.builder.negated
            self.builder.mentions.append(StateMention(location, entity_id, values, excluded))

    def record_ids(self, path: str) -> None:
        """Record the trigger ids that templates have tested since the last call."""
        if tested := self.builder.templates.tested_ids:
            if not self.via:
                location = Location(self.routine, path)
                self.builder.tested_ids += [TriggerIdTest(item, location, True) for item in tested]
            tested.clear()

    def merged(self, test: Formula, then: RunVariables, otherwise: RunVariables) -> RunVariables:
        """Return the run variables after a branch: `then` where the test holds, else `otherwise`."""
        if then is otherwise or test is TRUE or test is FALSE:
            return otherwise if test is FALSE else then
        names, helpers = then.names, then.helpers
        if names is not otherwise.names:
            both, others = {**names, **otherwise.names}, otherwise.names
            names = both | {
                name: _either(test, names.get(name, UNDEFINED), others.get(name, UNDEFINED))
                for name in both
                if names.get(name, UNDEFINED) is not others.get(name, UNDEFINED)
            }
        if helpers is not otherwise.helpers:
            unset = {var: Ref(var.at(self.builder.when), "text") for var in {**helpers, **otherwise.helpers}}
            first, second = unset | helpers, unset | otherwise.helpers
            helpers = HelperValues({var: either(test, first[var], second[var]) for var in unset})
        pause = longer(then.pause, otherwise.pause)
        return RunVariables(names, helpers, pause, then.prompt and otherwise.prompt)


def _read(helpers: Mapping[Var, Any], when: int, entity_id: str, attribute: str) -> Any:
    if helpers and (var := Var(entity_id, attribute)) in helpers:
        return helpers[var]
    return Ref(Var(entity_id, attribute, when), "any" if attribute else "text")


def usable(value: Any) -> Any:
    """Return a value without its failed alternatives, so that one template error is reported only once."""
    if value is FAILED:
        return unknown("failed")
    if where(value, FAILED) is FALSE:
        return value
    return choice((guard, option) for guard, option in options(value) if option is not FAILED)


def _is_deferred(value: Any) -> bool:
    return isinstance(value, _Deferred) and bool(value.depth)


def _either(test: Formula, then: Any, otherwise: Any) -> Any:
    return Lazy(lambda: either(test, forced(then), forced(otherwise)), (then, otherwise))


def longer(first: Pause | None, second: Pause | None) -> Pause | None:
    """Return a pause that covers both: the longer time, the earlier start and all watched entities."""
    if first is None or second is None or first is second:
        return first or second
    length = None if first.seconds is None or second.seconds is None else max(first.seconds, second.seconds)
    since, resumed = min(first.since, second.since), max(first.resumed, second.resumed)
    return Pause(length, since, first.watched | second.watched, None, resumed)


def member(scope: Scope, owner: Any, key: str) -> Any:
    """Return `owner[key]`, where the owner may be symbolic."""
    home, owner = scope.home(), forced(owner)
    return lift(home.lookup(owner), home.member, owner, key)
