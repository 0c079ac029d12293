"""Builds the explanation of one entity: what changes it, what it triggers, and what reads it."""

from collections.abc import Iterator
from dataclasses import replace

from ..analysis.graph import Graph
from ..config.entity_ids import pattern_for
from ..config.tree_nodes import Config
from ..config.walk import Keys
from ..domains.states import domain_of
from ..edits.operations import at
from ..logic.formulas import Var
from ..model.catalog import closure
from ..model.home import Home, OtherSource, Routine
from ..model.messages import Value, quoted, text
from .index import ReferenceIndex
from .model import Explanation, Usage
from .names import SWITCHED_KEYS, names_in, texts
from .resolved import ResolvedReferences
from .written import CHANGES, READS, TRIGGERS, WrittenReference, WrittenReferences

_READING = {"group": "use_member", "helper": "use_helper", "person": "use_person", "template": "use_template"}


def explain(graph: Graph, index: ReferenceIndex, name: str, unread: int) -> Explanation:
    """Return all uses of an entity or a device. `unread` counts the routines that are not in the graph."""
    found = Explanation(
        unresolved=list(
            dict.fromkeys(place for behaviour in graph.behaviours for place in behaviour.unresolved)
        ),
        skipped=len(index.home.skipped) + unread + len(graph.searches.unfinished),
        called=graph.called,
    )
    if "." in name:
        definition, source_switch = graph.definitions.get(name), graph.catalog[name].switch_as_x
        found.follows = sorted(
            definition.sources if definition else [source_switch.switch] if source_switch else ()
        )
    for entity_id in [name] if "." in name else index.of_device(name):
        _add_entity(found, graph, index, entity_id)
    if "." not in name:
        _add_written(found, graph, index, name)
        _add_other_sources(found, index, name, set())
    return found


def _add_entity(found: Explanation, graph: Graph, index: ReferenceIndex, entity_id: str) -> None:
    home = index.home
    groups = _groups_of(home, entity_id)
    derived = dict(_derived(graph, home, entity_id, groups))
    resolved = ResolvedReferences(graph, entity_id, groups)
    found.changed_by += (entry for behaviour in graph.behaviours for entry in resolved.changes(behaviour))
    found.changed_by += _restored(graph, index, entity_id)
    found.triggers += resolved.reactions()
    _add_written(found, graph, index, entity_id)
    followers = [each for each in index.followers([entity_id])[1:] if domain_of(each) != "scene"]
    for behaviour in graph.behaviours:
        if not behaviour.routine.inputs or not any(
            _inputs_with(behaviour.routine, index.spellings(entity_id))
        ):
            named = [entry.path for entry in found.read_by if entry.entity_id == behaviour.routine.entity_id]
            tests = resolved.tests(behaviour, {*derived, *followers})
            found.read_by += (each for each in tests if not any(path.startswith(each.path) for path in named))
    found.changed_by += _scenes(graph, home, entity_id, groups)
    found.read_by += derived.values()
    commanding = _add_other_sources(found, index, entity_id, set(derived))
    # The graph follows groups and plain state templates by itself.
    heard = {(each.entity_id, each.path) for each in found.triggers}
    for follower in (each for each in followers if each not in commanding):
        reactions = ResolvedReferences(graph, follower, set()).reactions(only_its_own=True)
        found.triggers += (
            replace(each, via=(follower,)) for each in reactions if (each.entity_id, each.path) not in heard
        )


def _add_written(found: Explanation, graph: Graph, index: ReferenceIndex, name: str) -> None:
    """Add the references that only a text search finds, such as in messages or disabled steps."""
    spellings = index.spellings(name)
    sections = {CHANGES: found.changed_by, TRIGGERS: found.triggers, READS: found.read_by}
    listed = {(entry.entity_id, entry.path) for entry in (*found.changed_by, *found.triggers)}
    # A sun trigger or condition uses that entity without naming it.
    for routine in index.routines if name == "sun.sun" else index.naming(name):
        graph.budget.spend()
        if not isinstance(routine, Routine):
            continue
        inputs = [
            WrittenReference("", READS, text("use_input", name=quoted(each)))
            for each in _inputs_with(routine, spellings)
        ]
        for path, section, wording in inputs or dict.fromkeys(WrittenReferences(spellings).within(routine)):
            if (routine.entity_id, path) not in listed or (section == READS and wording.key != "use_in_vain"):
                sections[section].append(Usage(routine.entity_id, path, (wording,)))
                if graph.routine(routine.entity_id) is not routine:
                    found.unloaded[routine.entity_id] = routine


def _inputs_with(routine: Routine, spellings: list[str]) -> Iterator[str]:
    """Yield the names of the blueprint inputs in which a routine names an entity."""
    given = routine.inputs.given.items() if routine.inputs else ()
    return (name for name, value in given if not names_in({"input": value}).isdisjoint(spellings))


def _add_other_sources(found: Explanation, index: ReferenceIndex, name: str, listed: set[str]) -> set[str]:
    """Add the helpers, people, template entities and pages. Return those that only command the entity."""
    pattern, commanding = pattern_for(index.spellings(name)), set()
    for source in index.naming(name):
        if not isinstance(source, OtherSource) or source.role == "scene" or source.entity_id == name:
            continue
        places = [keys for keys, written in texts(source.config) if pattern.search(written)]
        commands = [keys for keys in places if _is_command(source, keys)]
        if source.only_shows or source.role == "rule":
            found.shown_on[source] = found.shown_on.get(source, 0) + len(places)
            continue
        found.sources[source.entity_id] = source
        if commands:
            wording = text("use_own_steps" if source.role == "template" else "use_commands")
            found.changed_by.append(Usage(source.entity_id, "", (wording,)))
        if len(commands) == len(places):
            commanding.add(source.entity_id)
        elif source.entity_id not in listed:
            found.read_by.append(Usage(source.entity_id, "", (text(_READING[source.role]),)))
    return commanding


def _is_command(source: OtherSource, keys: Keys) -> bool:
    """Whether a helper switches the entity at these keys, or a step of a template entity targets it."""
    if source.role != "template":
        return keys[0] in SWITCHED_KEYS
    tests = {"condition", "conditions", "if", "trigger", "triggers", "until", "wait_for_trigger", "while"}
    owner = at(source.config, keys[: keys.index("entity_id")]) if "entity_id" in keys else {"condition": None}
    return tests.isdisjoint(keys) and "condition" not in owner


def _restored(graph: Graph, index: ReferenceIndex, entity_id: str) -> Iterator[Usage]:
    """Yield the steps that activate a scene in which some run has saved the entity's state."""
    leaves = {entity_id, *graph.catalog.leaves(entity_id)}
    snapshots = (each for behaviour in graph.behaviours for each in behaviour.snapshots)
    for scene in dict.fromkeys(
        each.scene for each in snapshots if not leaves.isdisjoint(each.entities or ())
    ):
        for routine in (each for each in index.naming(scene) if isinstance(each, Routine)):
            for path, section, wording in WrittenReferences([scene]).within(routine):
                if section == CHANGES or wording.key == "use_in_vain":
                    yield Usage(routine.entity_id, path, (text("use_restores"),), via=(scene,))


def _groups_of(home: Home, entity_id: str) -> set[str]:
    members = {name: entity.members for name, entity in home.entities.items() if entity.members}
    found = closure([entity_id], lambda member: [name for name in members if member in members[name]])
    return set(found) - {entity_id}


def _derived(graph: Graph, home: Home, entity_id: str, groups: set[str]) -> Iterator[tuple[str, Usage]]:
    for name, entity in sorted(home.entities.items()):
        if name in groups:
            wording = text("use_member" if entity_id in entity.members else "use_inner_member")
        elif entity.switch_as_x and entity.switch_as_x.switch == entity_id:
            wording = text("use_made_from")
        elif entity.template and (known := graph.definitions.get(name)) and entity_id in known.sources:
            wording = text("use_template")
        else:
            continue
        yield name, Usage(name, "", (wording,))


def _scenes(graph: Graph, home: Home, entity_id: str, groups: set[str]) -> Iterator[Usage]:
    """Yield the scenes that set the entity, directly or through a group or its `switch_as_x` twin."""
    source_switch = graph.catalog[entity_id].switch_as_x
    twins = {name for name, e in home.entities.items() if e.switch_as_x and e.switch_as_x.switch == entity_id}
    reaching = {entity_id, *groups, *twins, *([source_switch.switch] if source_switch else ())}
    for scene, states in sorted(home.scenes.items()):
        for name in (each for each in states if each in reaching):
            setting: Config = states[name]
            does = text("deed_sets", what=Var(name), value=Value(Var(name), setting["state"]))
            via = () if name == entity_id else (name,)
            yield Usage(scene, "", (does,), (text("scene_is_activated"),), via=via)
