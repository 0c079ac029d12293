"""Handles the action `replace`, which puts one entity or device in another's place in every source."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from homeassistant.core import Context, CoreState, HomeAssistant, ServiceCall

from ..coordinator import async_get_coordinator
from ..engine.domains.states import domain_of
from ..engine.model.facts import OfRule
from ..engine.model.findings import Severity
from ..engine.model.home import Home, OtherSource, Routine
from ..engine.model.messages import NamedTarget, Text, listing, quoted, text
from ..engine.model.rules import rules_in
from ..engine.references.index import ReferenceIndex
from ..engine.references.names import SWITCHED_KEYS
from ..engine.references.substitution import Substitution, substitution
from ..engine.suppression import new_findings
from ..errors import refusal
from ..load.live.draft_validation import async_accepts
from .replacement_plan import SourceChange, file_changes, replaced, source_changes
from .saving import async_check_again, async_exclusively, async_save
from .stored_sources import StoredChange
from .yaml.documents import FileChange

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession

_HARM = {"broken_rule": "replace_breaks_rule", "loop": "replace_loops", "self_trigger": "replace_loops"}


@dataclass(frozen=True)
class Replacement:
    """All that a replacement writes and leaves, in words and as changes."""

    id: str
    """A hash of the sources and their changes, so that it changes whenever one of them does."""
    title: str
    summary: str
    """The sentences that say how many sources change, and which are left."""
    left: str
    """The sentences that name what still uses the old entity afterwards. Empty if nothing does."""
    changes: list[dict[str, Any]]
    unpaired: list[str]
    files: list[FileChange]
    stored: list[StoredChange]

    async def async_save(self, hass: HomeAssistant, context: Context | None, *, stop_running: bool) -> str:
        """Write and load the changes, inside `async_exclusively`. Returns the id that undoes them."""
        # A thermostat that is given another heater forgets the one that it has switched on.
        busy = [
            f"“{each.name}”"
            for each in self.stored
            for key in SWITCHED_KEYS
            if each.before.get(key) != each.after.get(key) and hass.states.is_state(each.before[key], "on")
        ]
        if busy and not stop_running:
            raise refusal("running", names=", ".join(busy))
        return await async_save(
            hass, self.title, self.files, context, stop_running=stop_running, stored=self.stored
        )


async def async_handle_replace(call: ServiceCall) -> dict[str, Any]:
    """Handle the `replace` action: list the changes, and write them if `apply` is set."""
    hass, data = call.hass, call.data

    async def work() -> dict[str, Any]:
        plan = await async_plan(hass, data["old"], data["new"])
        response = {"message": plan.summary, "changes": plan.changes, "unpaired": plan.unpaired}
        if not data["apply"] or not (plan.files or plan.stored):
            return response
        return response | {
            "undo_id": await plan.async_save(hass, call.context, stop_running=data["stop_running"])
        }

    response = await async_exclusively(hass, work) if data["apply"] else await work()
    if "undo_id" in response:
        await async_check_again(hass)
    return response


async def async_plan(hass: HomeAssistant, old: str, new: str) -> Replacement:
    """Work out a replacement without writing anything. Bad ids are refused by name."""
    coordinator = async_get_coordinator(hass)
    if hass.state is not CoreState.running:
        raise refusal("not_started")
    home = await coordinator.snapshots.async_home()

    def prepare(session: EngineSession) -> tuple[Home, Substitution, list[SourceChange]]:
        index = ReferenceIndex(session.intern(home))
        _refuse_bad_ids(index, old, new)
        found = substitution(index, old, new)
        changes = source_changes(index, found)
        _hold_back_harm(session, index.home, found, changes)
        return index.home, found, changes

    home, found, changes = await coordinator.worker.async_run(prepare)
    for change in changes:
        # The new device may lack the old one's triggers, conditions or actions.
        routine = change.source
        is_at_risk = not change.obstacle and "device_id" in repr(routine.config)
        if (
            is_at_risk
            and isinstance(routine, Routine)
            and not await async_accepts(hass, replaced(routine, found))
        ):
            change.obstacle = text("replace_rejected")
    files = await hass.async_add_executor_job(file_changes, hass, changes, found)
    title = text("fix_replace", old=quoted(_named(old)), new=quoted(_named(new)))
    return await coordinator.worker.async_run(
        lambda session: _worded(session, home, title, found, changes, files)
    )


def _named(name: str) -> str | NamedTarget:
    return name if "." in name else NamedTarget(name, "device_id")


def _refuse_bad_ids(index: ReferenceIndex, old: str, new: str) -> None:
    known = {*index.home.entities, *index.home.inventory.things.get("device_id", ())}
    if ("." in old) != ("." in new) or old == new:
        raise refusal("replace_unlike", old=old, new=new)
    if new not in known:
        raise refusal("replace_missing", name=new)
    if old not in known and not index.naming(old, *index.of_device(old)):
        raise refusal("replace_unused", name=old)
    if "." in old and domain_of(old) != domain_of(new):
        raise refusal("replace_other_domain", old=old, new=new)


def _hold_back_harm(
    session: EngineSession, home: Home, found: Substitution, changes: list[SourceChange]
) -> None:
    """Give an obstacle to the sources whose change would make an endless loop or break a house rule."""
    own = {each.source: each for each in changes if not each.obstacle}
    if not any(isinstance(each, Routine) for each in own) and not rules_in(home.sources):
        return
    automations, scripts = (
        tuple(replaced(each, found) if each in own else each for each in part)
        for part in (home.automations, home.scripts)
    )
    sources = tuple(replaced(each, found) if each in own else each for each in home.sources)
    changed = {each.entity_id for each in own if isinstance(each, OtherSource)}
    scenes = {name: found.data(each) if name in changed else each for name, each in home.scenes.items()}
    entities = {
        name: each._replace(members=tuple(found.data(each.members))) if name in changed else each
        for name, each in home.entities.items()
    }
    after = replace(
        home, automations=automations, scripts=scripts, sources=sources, scenes=scenes, entities=entities
    )
    for finding in new_findings(session.check(home, True), session.check(after, True)):
        if finding.type in _HARM and finding.severity is Severity.ERROR:
            on_the_way = (
                {node.entity_id for route in finding.routes for node in route}
                if finding.fact(OfRule)
                else set()
            )
            keys = {each.key for each in finding.sources if isinstance(each, Routine)}
            for source, change in own.items():
                if source.key in keys or source.entity_id in on_the_way:
                    change.obstacle = text(_HARM[finding.type])


def _worded(
    session: EngineSession,
    home: Home,
    title: Text,
    found: Substitution,
    changes: list[SourceChange],
    files: list[FileChange],
) -> Replacement:
    renderer, listed, left, stored = session.renderer(home), [], [], []
    for change in changes:
        source, words = change.source, renderer.words([change.source], {})
        name, reason = words.redactor.name(source.name), words.plain(change.obstacle) or None
        entity_id = words.redactor.name(source.entity_id) or None
        diff = change.diff(words.redactor)
        listed.append(
            {
                "kind": source.kind,
                "name": name,
                "entity_id": entity_id,
                "diff": diff,
                "can_apply": not reason,
                "reason": reason,
            }
        )
        if reason:
            left.append(f"{words.plain(text('replace_left', name=quoted(name)))} {reason}")
        elif isinstance(source, OtherSource) and not change.is_in_a_file:
            stored.append(StoredChange(source.storage, source.config_id, name, change.before, change.after))
    words = renderer.words([each.source for each in changes], {})
    count = text("replace_count", count=len(changes) - len(left))
    if found.unpaired:
        left.append(
            words.plain(text("replace_unpaired", entities=listing(found.unpaired, most=len(found.unpaired))))
        )
    identity = repr([(each.source.key, each.source.config, each.after, each.obstacle) for each in changes])
    plan_id, summary = sha256(identity.encode()).hexdigest()[:16], " ".join([words.plain(count), *left])
    return Replacement(
        plan_id, words.plain(title), summary, " ".join(left), listed, found.unpaired, files, stored
    )
