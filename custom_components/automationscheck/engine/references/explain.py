"""What changes one entity, what it triggers, and what reads it."""

from collections.abc import Iterator

from ..analysis.graph import Graph
from ..config.nodes import Config
from ..logic.formulas import Var
from ..model.home import Home, Routine
from ..model.messages import Value, text
from .resolved import ResolvedReferences
from .usage import Explanation, Usage
from .written import CHANGES, READS, TRIGGERS, WrittenReferences


def explain(graph: Graph, home: Home, entity_id: str, unread: int) -> Explanation:
    """`unread` is the number of automations and scripts that are loaded, but not in the graph."""
    holders = _holders(home, entity_id)
    followers = dict(_followers(graph, home, entity_id, holders))
    dealings, definition = ResolvedReferences(graph, entity_id, holders), graph.definitions.get(entity_id)
    stand_in = graph.catalog[entity_id].stand_in
    found = Explanation(
        [entry for behaviour in graph.behaviours for entry in dealings.changes(behaviour)],
        list(dealings.reactions()),
        [],
        sorted(definition.sources if definition else [stand_in.switch] if stand_in else ()),
        unresolved=sum(behaviour.unresolved for behaviour in graph.behaviours),
        skipped=len(home.skipped) + unread + len(graph.searches.unfinished),
        called=graph.called,
    )
    _add_namings(found, graph, home, entity_id)
    for behaviour in graph.behaviours:
        named = [entry.path for entry in found.read_by if entry.entity_id == behaviour.routine.entity_id]
        tests = dealings.tests(behaviour, set(followers))
        found.read_by += (each for each in tests if not any(path.startswith(each.path) for path in named))
    found.changed_by += _scenes(graph, home, entity_id, holders)
    found.read_by += followers.values()
    return found


def _add_namings(found: Explanation, graph: Graph, home: Home, entity_id: str) -> None:
    """The places that reading has not told of, or could not: messages, variables, whatever is disabled."""
    namings = WrittenReferences(
        entity_id, [key for key, each in home.registry_ids.items() if each == entity_id]
    )
    parts = {CHANGES: found.changed_by, TRIGGERS: found.triggers, READS: found.read_by}
    told = {(entry.entity_id, entry.path) for entry in (*found.changed_by, *found.triggers)}
    for routine in (*home.automations, *home.scripts, *_unloaded(home)):
        graph.budget.spend()
        for path, part, way in dict.fromkeys(namings.within(routine)):
            if (routine.entity_id, path) not in told or (part == READS and way.key != "use_in_vain"):
                parts[part].append(Usage(routine.entity_id, path, (way,)))
                if graph.routine(routine.entity_id) is not routine:
                    found.unloaded[routine.entity_id] = routine


def _unloaded(home: Home) -> Iterator[Routine]:
    for skip in dict.fromkeys((*home.skipped, *home.inventory.dropped)):
        if skip.dropped:
            yield skip.dropped
        elif skip.entity_id and isinstance(skip.config, dict):
            yield Routine(skip.entity_id, skip.name, None, skip.config)


def _holders(home: Home, entity_id: str) -> set[str]:
    groups = {name: entity.members for name, entity in home.entities.items() if entity.members}
    found, new = set[str](), {entity_id}
    while new := {name for name, members in groups.items() if not new.isdisjoint(members)} - found:
        found |= new
    return found - {entity_id}


def _followers(graph: Graph, home: Home, entity_id: str, holders: set[str]) -> Iterator[tuple[str, Usage]]:
    named = WrittenReferences(entity_id, [])
    for name, entity in sorted(home.entities.items()):
        if name in holders:
            way = text("use_member" if entity_id in entity.members else "use_inner_member")
        elif entity.stand_in and entity.stand_in.switch == entity_id:
            way = text("use_made_from")
        elif entity.template and (
            named.is_in(entity.template)
            or ((known := graph.definitions.get(name)) and entity_id in known.sources)
        ):
            way = text("use_template")
        else:
            continue
        yield name, Usage(name, "", (way,))


def _scenes(graph: Graph, home: Home, entity_id: str, holders: set[str]) -> Iterator[Usage]:
    """A scene reaches it through a group too, and a switch and what is made from it are one device."""
    stand_in = graph.catalog[entity_id].stand_in
    twins = {
        name for name, each in home.entities.items() if each.stand_in and each.stand_in.switch == entity_id
    }
    reaching = {entity_id, *holders, *twins, *([stand_in.switch] if stand_in else ())}
    for scene, states in sorted(home.scenes.items()):
        for name in (each for each in states if each in reaching):
            setting: Config = states[name]
            does = text("deed_sets", what=Var(name), value=Value(Var(name), setting["state"]))
            yield Usage(
                scene, "", (does,), (text("scene_is_activated"),), via=() if name == entity_id else (name,)
            )
