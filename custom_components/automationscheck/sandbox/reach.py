"""Works out which automations, scripts and helpers a change can reach. In doubt, it includes them."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from datetime import time
from functools import cached_property
import re
from typing import Any

from homeassistant.util import dt as dt_util

from ..engine.config.jinja import has_template, is_template
from ..engine.config.key_spellings import DATA_KEYS, TARGET_KEYS, VARIABLE_KEYS, action_of
from ..engine.config.tree import parse
from ..engine.config.tree_nodes import Node, as_list, with_options
from ..engine.config.walk import last_name, scalars
from ..engine.domains.states import domain_of
from ..engine.model.behaviour import Behaviour
from ..engine.model.catalog import closure
from ..engine.model.home import OtherSource, Routine, Source
from ..engine.references.index import ReferenceIndex
from ..engine.references.names import SWITCHED_KEYS, names_in, texts
from .child.integrations import CLOCK_HELPERS, DEVICE_DOMAINS, INPUT_HELPERS
from .home_copy import HomeCopy
from .unsupported import integration_of

# Beside entity ids, the sets here hold these words, `light.*` for a domain, events and minutes.
EVERYTHING = "*"
TIME = "time"
"""Stands for all that changes without a visible cause: the time, and whatever a computed name may mean."""
ANY_EVENT = "event"

_COMMANDED = DEVICE_DOMAINS | INPUT_HELPERS | {"automation", "group", "scene", "script"}
_OWN_EVENTS = {
    "automation_triggered": "automation",
    "script_started": "script",
    "state_changed": "",
    "timer": "timer",
}
_TIME_TRIGGERS = frozenset({"sun", "time_pattern"})
_READS_ALL = re.compile(r"\bstates\s*[|%}\[)]")
_READS_DOMAIN = re.compile(r"""\bstates\.(\w+)\b(?!\.\w)|['"](\w+)\.\w*(?:['"]\s*[~+]|%s|\{)""")
_LISTED = re.compile(r"""\b(\w+_entities)\(\s*['"]([^'"]+)""")
_UNFORESEEABLE = re.compile(
    r"\b(closest|distance|expand|import|now|relative_time|time_since|time_until|today_at|utcnow)\b"
    r"|\b(has_value|is_state|is_state_attr|state_attr|state_translated|states)\b"
    r"""(?!\(\s*['"]\w+\.\w+['"]\s*[,)]|\.\w+\.\w)"""
)


def event(event_type: object) -> str:
    """Return the word for an event of this type."""
    return f"{ANY_EVENT} {event_type}"


def minute(at: time) -> str:
    """Return the word for the minute of the day in which this time lies."""
    return f"{TIME} {at:%H:%M}"


@dataclass
class Reached:
    """What a play can change and command. A source is reached if its entity is among the changed."""

    changed: set[str] = field(default_factory=set)
    commanded: set[str] = field(default_factory=set)


class Reach:
    """Follows changes through one copy of a home by the names in it. Its methods block."""

    def __init__(self, copy: HomeCopy, behaviours: Iterable[Behaviour] = ()) -> None:
        """`behaviours` say which entities a template in a target means. Without them, it may mean any."""
        home = self._home = copy.home
        self._copy, self.index = copy, ReferenceIndex(home)
        self._behaviours = {id(each.routine.config): each for each in behaviours if not each.unresolved}
        self._scripts = {action: entity_id for entity_id, action in self.index.script_actions.items()}
        sources = (*home.automations, *home.scripts, *(each for each in home.sources if each.entity_id))
        self.sources: dict[str, Source] = {name: each for each in sources for name in _provided(each)}
        self._commands: dict[Source, set[str]] = {}

    def of(self, changed: Iterable[str], commanded: Iterable[str], *, listeners: bool = True) -> Reached:
        """Return all that follows from these changes and commands. Without `listeners`, none hears them."""
        found = Reached()
        todo = [(each, False) for each in changed] + [(each, True) for each in commanded]
        todo.append((EVERYTHING, False))  # Some sources hear any change.
        while todo:
            name, is_command = todo.pop()
            if name in (found.commanded if is_command else found.changed):
                continue
            (found.commanded if is_command else found.changed).add(name)
            source = self.sources.get(name)
            if is_command:
                todo += [(name, False), *((each, True) for each in self._meant_by(name, listeners))]
            elif listeners:
                todo += ((each, False) for word in _words_for(name) for each in self._hearers.get(word, ()))
            if source and (is_command or _acts_by_itself(source)):
                todo += ((each, True) for each in self._commands_of(source))
        return found

    def users(self, names: Set[str]) -> set[str]:
        """Return the entities of the sources that hear, read or command any of these entities or events."""
        words = {word for name in names for word in (EVERYTHING, *_words_for(name))}
        found = {each for word in words for each in self._hearers.get(word, ())}
        found |= {name for name, used in self._used.items() if not used.isdisjoint(words)}
        # A script or a scene does nothing without the automations that run it.
        passive = {each for each in found if domain_of(each) in ("scene", "script")}
        return found | (self.users(names | passive) if passive - names else set())

    @cached_property
    def _used(self) -> dict[str, set[str]]:
        return {
            name: self.named(source.config)
            | {each for each in self._commands_of(source) if EVERYTHING not in each}
            for name, source in self.sources.items()
        }

    def _meant_by(self, name: str, with_automations: bool) -> Iterable[str]:
        if name == EVERYTHING or name.endswith(".*"):
            domains = {*_COMMANDED, "persistent_notification"} if name == EVERYTHING else {domain_of(name)}
            domains -= set() if with_automations else {"automation"}
            return [
                each
                for each in {*self._copy.states, *self._home.entities, *self._hearers}
                if domain_of(each) in domains
            ]
        return list(self._copy.created_scenes.get(name.removeprefix("scene."), ()))

    def named(self, config: Any) -> set[str]:
        """Return the entities that configuration names, also through areas, devices and groups."""
        home, found = self._home, set[str]()
        for name in names_in(config):
            found.add(self._scripts.get(name) or home.registry_ids.get(name) or name)
            for target in ((key, name) for key in TARGET_KEYS[1:]):
                found.update(home.targets.get(target, ()), home.secondary.get(target, ()))
        for code in _templates(config):
            found.update(each for listed in _LISTED.findall(code) for each in home.listed.get(listed, ()))
            found.update(f"{one or other}.*" for one, other in _READS_DOMAIN.findall(code))
        return set(closure((each for each in found if "." in each), self._members))

    def _members(self, entity_id: str) -> tuple[str, ...]:
        return self._home.entities[entity_id].members if entity_id in self._home.entities else ()

    @cached_property
    def _hearers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, source in self.sources.items():
            for word in self.heard_by(source):
                found.setdefault(word, []).append(name)
        for part in self._copy.parts:
            platform = part.config.get("domain" if part.key == "entry" else "platform") or part.key
            state = self._copy.states.get(part.provides[0]) if part.provides else None
            if platform in (*CLOCK_HELPERS, "schedule") or (
                platform == "timer" and state and state.state == "active"
            ):
                found.setdefault(TIME, []).extend(part.provides)
            elif platform == "zone":
                found.setdefault("person.*", []).extend(part.provides)
        return found

    def heard_by(self, source: Source) -> set[str]:
        """Return what can start an automation, or change a helper or template entity."""
        if source.kind in ("scene", "script"):
            return set()
        triggers = parse({"triggers": source.config.get("triggers", source.config.get("trigger"))})
        heard = {word for node in triggers.block("triggers").nodes for word in self._heard_by_trigger(node)}
        if isinstance(source, Routine):
            return heard | self._read_by(source.config.get("trigger_variables"))
        is_timed = any(key in source.config for key in ("keep_alive", "min_cycle_duration"))
        return heard or self._read_by(source.config) | ({TIME} if is_timed else set())

    def _read_by(self, config: Any) -> set[str]:
        code = " ".join(_templates(config))
        doubts = {EVERYTHING: _READS_ALL, TIME: _UNFORESEEABLE}
        return self.named(config) | {word for word, pattern in doubts.items() if pattern.search(code)}

    def _heard_by_trigger(self, node: Node) -> Iterator[str]:
        kind, named = node.kind, self._read_by(node.config)
        yield from named
        if kind == "time":
            times = (dt_util.parse_time(str(each)) for each in as_list(with_options(node.config).get("at")))
            yield from (TIME if each is None else minute(each) for each in times)
        elif kind.partition(".")[0] in _TIME_TRIGGERS:
            yield TIME
        elif kind == "tag":
            yield event("tag_scanned")
        elif kind == "persistent_notification":
            yield "persistent_notification.*"
        elif kind == "event":
            data = with_options(node.config).get("event_data") or {}
            for each in map(str, as_list(with_options(node.config).get("event_type"))):
                yield EVERYTHING if is_template(each) else event(each)
                # Home Assistant fires these by itself, for something that a play can change or command.
                domain = (
                    data.get("domain", "")
                    if each == "call_service"
                    else _OWN_EVENTS.get(each.partition(".")[0])
                )
                if domain is not None and not isinstance(data.get("entity_id"), str):
                    yield f"{domain}.*" if re.fullmatch(r"\w+", str(domain)) else EVERYTHING
        elif domain := integration_of(kind, node.config):
            # It cannot fire here. It is loaded where it might have, so that the answer says so.
            yield "mqtt.publish" if domain == "mqtt" else ANY_EVENT

    def _commands_of(self, source: Source) -> set[str]:
        if source not in self._commands:
            is_routine = isinstance(source, Routine)
            self._commands[source] = self._of_routine(source) if is_routine else self._of_other(source)
        return self._commands[source]

    def _of_other(self, source: Source) -> set[str]:
        steps = [
            each for value in source.config.values() for each in as_list(value) if isinstance(each, dict)
        ]
        own = (
            self._of_routine(Source(source.entity_id, "", None, {"sequence": steps}))
            if source.kind == "template"
            else set()
        )
        return own | {each for each in self.named(source.config) if domain_of(each) in _COMMANDED}

    def _of_routine(self, routine: Source) -> set[str]:
        nodes = list(parse(routine.config).walk())
        steps = [each.config for each in nodes if each.role == "step" and not each.blocks]
        found = {word for step in steps for word in self.commanded_by(step)}
        computed = {word for word in found if word.endswith(EVERYTHING)}
        if computed and (behaviour := self._behaviours.get(id(routine.config))):
            found -= computed
            found |= {name for each in behaviour.effects for name in (each.entity, each.through) if name}
            found |= {each.entity_id for each in behaviour.called}
            found |= self.commanded_by(
                {"data": [node.config.get(key) for node in nodes for key in VARIABLE_KEYS]}
            )
        return found

    def commanded_by(self, step: Mapping[str, Any]) -> set[str]:
        """Return what one step can command or fire. The name of its action is among them."""
        if "event" in step:
            return {event(step["event"])}
        if not step.keys().isdisjoint(("condition", "delay", "variables", "wait_template")):
            return set()
        action = str(action_of(step) or "").strip()
        found = {each for each in self.named(step) if domain_of(each) in _COMMANDED or each == action}
        domain = domain_of(action) if re.match(r"\w+\.", action) else "homeassistant"
        is_computed = any(
            is_template(value)
            and (last_name(keys) in (*TARGET_KEYS, "entities", "target") or keys[-1] in DATA_KEYS)
            for keys, value in scalars(dict(step))
        )
        is_all = any(value == "all" and keys[-1] == "entity_id" for keys, value in scalars(dict(step)))
        if is_computed or is_all or (has_template(action) and domain in ("homeassistant", "script")):
            found.add(EVERYTHING if domain in ("homeassistant", "scene") else f"{domain}.*")
        return found


def _words_for(name: str) -> tuple[str, str]:
    """Return the words under which a source can hear of this entity or event."""
    return name, ANY_EVENT if name.startswith(event("")) else f"{domain_of(name)}.*"


def _provided(source: Source) -> tuple[str, ...]:
    return (source.entity_id, *(source.more_entities if isinstance(source, OtherSource) else ()))


def _acts_by_itself(source: Source) -> bool:
    """Whether a source gives commands when it hears something, and not only when it gets one."""
    return source.kind == "automation" or not source.config.keys().isdisjoint(
        (*SWITCHED_KEYS, "action", "actions")
    )


def _templates(config: Any) -> list[str]:
    return [each for _, each in texts(config) if is_template(each)]
