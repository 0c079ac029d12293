"""Lists what a play stood in for without its effect, or left out."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..engine.config.tree import parse
from ..engine.config.tree_nodes import as_list
from ..engine.domains.durations import seconds
from ..engine.model.catalog import Catalog
from ..engine.model.home import OtherSource, Routine
from ..engine.model.messages import Listing, Text, listing, text
from ..render.phrases.values import Verbatim
from .home_copy import HomeCopy
from .job import Job, Play
from .reach import Reach

type Remark = tuple[Text, Iterable[str]]
"""A sentence, and the entities whose secrets it must hide."""

_MOST_NAMED = 20


def ids(entity_ids: Iterable[str]) -> Listing:
    """List entities or actions by their ids."""
    return listing(sorted(entity_ids), most=_MOST_NAMED)


def remark(key: str, names: Iterable[str], **arguments: Any) -> Iterator[Remark]:
    """Yield the sentence that lists these ids, if there are any."""
    if names := set(names):
        yield text(key, name=ids(names), count=len(names), **arguments), names


def not_simulated(job: Job, play: Play, reach: Reach, result: dict[str, Any]) -> Iterator[Remark]:
    """Yield the remarks on one play."""
    loaded = {name for part in play.parts for name in part.provides}
    for sentence, _ in remark("sim_stood_in", result["stood_in"]):
        yield (
            sentence,
            (
                name
                for name in loaded
                if isinstance(reach.sources.get(name), Routine)
                and _calls(reach.sources[name], result["stood_in"])
            ),
        )
    replaced: dict[tuple[str, str], list[str]] = {}
    for part in play.parts:
        for role, domain in (each for each in job.replaced[part] if each[0] != "action"):
            replaced.setdefault((role, domain), []).extend(part.provides)
    for (role, domain), names in sorted(replaced.items()):
        yield from remark(f"sim_no_{role}", names, integration=Verbatim(domain))
    yield from remark("sim_not_loaded", result["not_loaded"])
    followers = (
        name for name in play.reached.changed - loaded if isinstance(reach.sources.get(name), OtherSource)
    )
    changed = {*result["changed"], *play.given}
    if not play.replays:
        yield from remark(
            "sim_frozen", (each for each in followers if changed & reach.heard_by(reach.sources[each]))
        )
        yield from _under_way(play.copy)
    if result["left_out"]:
        yield text("sim_left_out", count=result["left_out"]), ()


def _calls(routine: Any, actions: list[str]) -> bool:
    written = str(routine.config)
    return any(action.partition(".")[0] in written for action in actions)


def _under_way(copy: HomeCopy) -> Iterator[Remark]:
    routines = (*copy.home.automations, *copy.home.scripts)
    states = {each.entity_id: state for each in routines if (state := copy.states.get(each.entity_id))}
    yield from remark(
        "sim_running", (name for name, each in states.items() if each.attributes.get("current"))
    )
    timers = (
        name for name, each in copy.states.items() if name.startswith("timer.") and each.state == "active"
    )
    yield from remark("sim_timers", timers)
    counting = (
        each.entity_id for each in copy.home.automations if each.enabled and _may_be_counting(each, copy)
    )
    yield from remark("sim_counting", counting)


def _may_be_counting(automation: Routine, copy: HomeCopy) -> bool:
    """Whether an entity of a trigger with `for` has changed within that time."""
    for node in parse(automation.config).block("triggers").nodes:
        settings = {**node.config, **node.config.get("options", {})}
        if (length := settings.get("for")) is None:
            continue
        named = settings.get("entity_id") or settings.get("target", {}).get("entity_id")
        for state in filter(None, map(copy.states.get, Catalog(copy.home).entity_ids(named))):
            fits = state.state in as_list(settings.get("to") or state.state)
            if fits and copy.taken_at - state.changed < (seconds(length) or 0):
                return True
    return False
