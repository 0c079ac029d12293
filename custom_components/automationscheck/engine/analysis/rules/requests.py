"""Finds the steps that ask for a rule's forbidden state, or that may do so for all that is understood."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...config.key_spellings import TARGET_KEYS
from ...config.walk import last_name
from ...domains.actions import ACTIONS
from ...domains.scenes import scene_writes
from ...domains.states import domain_of, may_change_the_state
from ...logic.formulas import STATE, Formula, equals
from ...logic.value_sets import Values, canonical
from ...model.behaviour import Behaviour, Effect, Step, UnreadCall, step_of
from ...model.home import OtherSource
from ...model.messages import Text, text
from ...references.names import SWITCHED_KEYS, names_in, texts
from ...templates.evaluate.symbols import Ref, Symbol
from ..graph import Graph
from .reading import ReadRule

_RUN_BY_ITSELF = ("action", "actions")


class Request(NamedTuple):
    """A step that asks for the forbidden state if the guard holds."""

    action: Effect | Step
    guard: Formula
    doubt: str = ""
    """The key of the reason why the step may not really ask for it."""


def request_of(graph: Graph, read: ReadRule, effect: Effect) -> Request | None:
    """Return an effect as a request, or None if it cannot ask for the forbidden state."""
    state, value, guard = read.forbidden[effect.entity], effect.value, effect.guard
    if effect.attribute != STATE:
        is_unsure = may_change_the_state(domain_of(effect.entity), effect.attribute, relative=effect.relative)
        return Request(effect, guard, "rule_side_effect") if is_unsure and not effect.toggles else None
    doubt = ""
    if isinstance(value, Ref) and value.plain and not value.rounding:
        guard &= equals(value.var, state)
    elif isinstance(value, Symbol) or (isinstance(value, Values) and value.inverted and state in value):
        doubt = "rule_unread_value"
    elif not (state in value if isinstance(value, Values) else value == state):
        return None
    return Request(effect, guard, doubt or _doubt_about_the_group(graph, read, effect))


def _doubt_about_the_group(graph: Graph, read: ReadRule, effect: Effect) -> str:
    """Return a doubt if one member of a group gets the state, which the group has only when all do."""
    group = read.rule.entity_id
    if len(read.forbidden) == 1 or group in (effect.through, effect.target and effect.target.id):
        return ""
    states = graph.catalog.group_states(group) or ("", "")
    return "" if read.rule.state == states[not graph.catalog[group].needs_all] else "rule_one_member"


class RequestIndex:
    """Finds a rule's requests among a home's effects and its steps that were not understood."""

    def __init__(self, graph: Graph, behaviours: Iterable[Behaviour]) -> None:
        self._graph, self._behaviours = graph, list(behaviours)
        self._members: dict[frozenset[str], set[str]] = {}

    @cached_property
    def _by_call(self) -> dict[UnreadCall, list[tuple[Behaviour, Step]]]:
        found: dict[UnreadCall, list[tuple[Behaviour, Step]]] = {}
        for behaviour in self._behaviours:
            for step in behaviour.steps:
                if step.unread:
                    found.setdefault(step.unread, []).append((behaviour, step))
        return found

    @cached_property
    def _effects(self) -> dict[str, list[tuple[Behaviour, Effect]]]:
        found: dict[str, list[tuple[Behaviour, Effect]]] = {}
        for behaviour in self._behaviours:
            for effect in behaviour.effects:
                found.setdefault(effect.entity, []).append((behaviour, effect))
        return found

    def requests(self, read: ReadRule) -> dict[Behaviour, list[Request]]:
        """Return the requests of each automation and script, certain or not."""
        found: dict[Behaviour, list[Request]] = {}
        for behaviour, effect in (each for name in read.forbidden for each in self._effects.get(name, ())):
            is_refused = self._graph.is_refused(effect.step)
            if not is_refused and (request := request_of(self._graph, read, effect)):
                found.setdefault(behaviour, []).append(request)
        # Starting a script, a scene or an automation that asks for the state is as good as asking for it.
        ways: dict[str, object] = dict(read.forbidden) | dict.fromkeys(self._scenes(read), "on")
        ways[read.rule.entity_id] = canonical(read.rule.state)
        todo = dict(self._by_call)
        while True:
            allowed = read.rule.exceptions
            ways |= {each.routine.entity_id: "on" for each in found if each.routine.entity_id not in allowed}
            if not (reaching := [each for each in todo if self._reaches(each, read, ways)]):
                return found
            for behaviour, step in (each for call in reaching for each in todo.pop(call)):
                if not _only_switches_automations(step):
                    found.setdefault(behaviour, []).append(Request(step, step.guard, "rule_unread_step"))

    def can_be_switched_on(self, entity_id: str) -> bool:
        """Whether an automation that is on may switch this one on."""
        values = (effect.value for each, effect in self._effects.get(entity_id, ()) if each.routine.enabled)
        unread = (call for call in self._by_call if call.domain == "automation" and "on" in call.states)
        return any(each != "off" for each in values) or any(call.entities is None for call in unread)

    def _scenes(self, read: ReadRule) -> Iterator[str]:
        for scene, settings in self._graph.home.scenes.items():
            for name, setting in settings.items():
                for leaf in self._graph.catalog.leaves(name):
                    asked = (
                        (each.value for each in scene_writes(domain_of(leaf), setting) if not each.attribute)
                        if leaf in read.forbidden
                        else ()
                    )
                    if read.forbidden.get(leaf) in asked or name == read.rule.entity_id:
                        yield scene

    def _reaches(self, call: UnreadCall, read: ReadRule, ways: dict[str, object]) -> bool:
        if call.domain == "scene" and self._may_be_restored(call, read):
            return True
        named = ways if call.entities is None else self._with_members(call.entities) & ways.keys()
        return any(ways[name] in call.states and _can_command(call.domain, name) for name in named)

    def _with_members(self, entities: frozenset[str]) -> set[str]:
        if entities not in self._members:
            self._members[entities] = {*entities}.union(*map(self._graph.catalog.leaves, entities))
        return self._members[entities]

    def _may_be_restored(self, call: UnreadCall, read: ReadRule) -> bool:
        """Whether a scene with unknown content may hold the entity: a snapshot, or a hub's lights."""
        own = (read.rule.entity_id, *read.forbidden)
        if any(each is None or not self._with_members(each).isdisjoint(own) for each in self._saved):
            return True
        if domain_of(read.rule.entity_id) != "light":
            return False
        snapshots = {each.scene for behaviour in self._behaviours for each in behaviour.snapshots}
        return call.entities is None or not call.entities <= snapshots

    @cached_property
    def _saved(self) -> set[frozenset[str] | None]:
        """The entities that each `scene.create` step puts into its scene."""
        return {
            call.entities
            for call, own in self._by_call.items()
            if any(step.action == "scene.create" for _, step in own)
        }


def _can_command(domain: str, entity_id: str) -> bool:
    own = domain_of(entity_id)
    if domain == "homeassistant":
        return own in ("scene", "script") or (own != "automation" and "toggle" in ACTIONS.get(own, ()))
    return domain in ("", own)


def _only_switches_automations(step: Step) -> bool:
    return step.action in ("automation.turn_on", "automation.turn_off", "automation.toggle")


def is_allowed(read: ReadRule, behaviour: Behaviour, request: Request) -> bool:
    """Whether a request comes from an automation or a script that the rule makes an exception for."""
    return not read.rule.exceptions.isdisjoint((behaviour.routine.entity_id, *step_of(request.action).via))


def commanding_helpers(sources: Iterable[OtherSource]) -> Iterator[tuple[frozenset[str], Text]]:
    """Yield each helper that commands entities by itself: the names in its commands, and a doubt."""
    for source in sources:
        keys = (*SWITCHED_KEYS, "commands") if source.role == "helper" else _RUN_BY_ITSELF
        commands = {key: source.config[key] for key in keys if key in source.config}
        if commands and source.role in ("helper", "template"):
            named = (
                each
                for keys, each in texts(commands)
                if last_name(keys) in TARGET_KEYS or keys[0] in SWITCHED_KEYS
            )
            yield (
                names_in({"": list(named)}),
                text("rule_helper", helper=text(f"source_{source.role}", name=source)),
            )
