"""Builds the explanation of one entity: what changes it, what it triggers, and what reads it."""

from collections.abc import Iterator

from ..analysis.graph import Graph
from ..config.tree_nodes import Config
from ..logic.formulas import Var
from ..model.catalog import closure
from ..model.home import Home, Routine
from ..model.messages import Value, text
from .model import Explanation, Usage
from .resolved import ResolvedReferences
from .written import CHANGES, READS, TRIGGERS, WrittenReferences


def explain(graph: Graph, home: Home, entity_id: str, unread: int) -> Explanation:
    """Return all uses of an entity. `unread` counts the loaded routines that are not in the graph."""
    groups = _groups_of(home, entity_id)
    derived = dict(_derived(graph, home, entity_id, groups))
    resolved, definition = ResolvedReferences(graph, entity_id, groups), graph.definitions.get(entity_id)
    source_switch = graph.catalog[entity_id].switch_as_x
    found = Explanation(
        [entry for behaviour in graph.behaviours for entry in resolved.changes(behaviour)],
        list(resolved.reactions()),
        [],
        sorted(definition.sources if definition else [source_switch.switch] if source_switch else ()),
        unresolved=sum(behaviour.unresolved for behaviour in graph.behaviours),
        skipped=len(home.skipped) + unread + len(graph.searches.unfinished),
        called=graph.called,
    )
    _add_written(found, graph, home, entity_id)
    for behaviour in graph.behaviours:
        named = [entry.path for entry in found.read_by if entry.entity_id == behaviour.routine.entity_id]
        tests = resolved.tests(behaviour, set(derived))
        found.read_by += (each for each in tests if not any(path.startswith(each.path) for path in named))
    found.changed_by += _scenes(graph, home, entity_id, groups)
    found.read_by += derived.values()
    return found


def _add_written(found: Explanation, graph: Graph, home: Home, entity_id: str) -> None:
    """Add the references that only a text search finds, such as in messages or disabled steps."""
    registry_ids = [key for key, each in home.registry_ids.items() if each == entity_id]
    written = WrittenReferences(entity_id, registry_ids)
    sections = {CHANGES: found.changed_by, TRIGGERS: found.triggers, READS: found.read_by}
    listed = {(entry.entity_id, entry.path) for entry in (*found.changed_by, *found.triggers)}
    for routine in (*home.automations, *home.scripts, *_unloaded(home)):
        graph.budget.spend()
        for path, section, wording in dict.fromkeys(written.within(routine)):
            if (routine.entity_id, path) not in listed or (section == READS and wording.key != "use_in_vain"):
                sections[section].append(Usage(routine.entity_id, path, (wording,)))
                if graph.routine(routine.entity_id) is not routine:
                    found.unloaded[routine.entity_id] = routine


def _unloaded(home: Home) -> Iterator[Routine]:
    for skip in dict.fromkeys((*home.skipped, *home.inventory.dropped)):
        if skip.dropped:
            yield skip.dropped
        elif skip.entity_id and isinstance(skip.config, dict):
            yield Routine(skip.entity_id, skip.name, None, skip.config)


def _groups_of(home: Home, entity_id: str) -> set[str]:
    members = {name: entity.members for name, entity in home.entities.items() if entity.members}
    found = closure([entity_id], lambda member: [name for name in members if member in members[name]])
    return set(found) - {entity_id}


def _derived(graph: Graph, home: Home, entity_id: str, groups: set[str]) -> Iterator[tuple[str, Usage]]:
    named = WrittenReferences(entity_id, [])
    for name, entity in sorted(home.entities.items()):
        if name in groups:
            wording = text("use_member" if entity_id in entity.members else "use_inner_member")
        elif entity.switch_as_x and entity.switch_as_x.switch == entity_id:
            wording = text("use_made_from")
        elif entity.template and (
            named.is_in(entity.template)
            or ((known := graph.definitions.get(name)) and entity_id in known.sources)
        ):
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
