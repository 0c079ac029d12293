"""Checks and saves draft automations, for the actions `check` and `create_automation`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from homeassistant.config import AUTOMATION_CONFIG_PATH
from homeassistant.const import ATTR_RESTORED
from homeassistant.core import Context, CoreState, HomeAssistant, ServiceCall, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.util.yaml import dump

from ..client import ids
from ..client.draft import Draft, parse
from ..client.exceptions import (
    InvalidAutomationError,
    InvalidYamlError,
    MalformedAutomationError,
    RedeployError,
)
from ..coordinator import async_get_coordinator
from ..engine.config.yaml_line_numbers import annotation
from ..engine.model.home import Routine
from ..engine.model.messages import quoted, text
from ..errors import refusal
from ..load.live.draft_validation import async_validate
from ..load.live.traces import async_routine_by_key
from ..render.rich_text import plain
from .draft_findings import Preview, async_preview, async_routine
from .saving import async_exclusively, async_save, async_say, one_at_a_time
from .unrendered_templates import refuse_rendered, typed_under_tools
from .yaml.automation_entries import with_entry_added, with_entry_replaced
from .yaml.documents import Document, FileChange, RefusedError, holds_a_tag

_ERRORS_NAMED = 3

type Veto = Callable[[Preview], None]
"""A function that looks at a draft's preview and raises if the draft must not be saved."""


async def async_handle_check(call: ServiceCall) -> dict[str, Any]:
    """Handle the `check` action: return the findings that a draft would add, without saving it."""
    draft = await _async_parse(call)
    return await async_check(call.hass, draft, call.data.get("automation_id"))


async def async_handle_create_automation(call: ServiceCall) -> dict[str, Any]:
    """Handle the `create_automation` action: check a draft and save it."""
    draft = await _async_parse(call)
    return await async_create(call, draft, force_new=call.data["force_new"])


async def async_handle_editable(call: ServiceCall) -> dict[str, Any]:
    """Return an automation as `automations.yaml` has it. `config` is None if no draft can replace it.

    An editor would turn a tag such as `!secret` into its value, so an entry with one is not given out.
    """
    hass = call.hass
    config_id = async_known(hass).get(call.data["entity_id"])
    file = await hass.async_add_executor_job(_read_automations, hass)

    def entry() -> Draft | None:
        positions = _positions(file, config_id) if config_id else []
        if len(positions) != 1 or holds_a_tag(file.data[positions[0]]):
            return None
        return ids.without_id(file.data[positions[0]])

    return {"config": await hass.async_add_executor_job(entry)}


async def async_draft_routine(call: ServiceCall) -> Routine:
    """Return the call's draft as an automation: a new one, or the one that `automation_id` names."""
    draft, name = await _async_parse(call), call.data.get("automation_id")
    with _translated():
        known = async_known(call.hass)
        config_id = (
            ids.existing_id(async_resolve_automation(call.hass, name), known)
            if name
            else ids.new_id(draft, None)
        )
        return await async_routine(call.hass, draft, config_id)


async def _async_parse(call: ServiceCall) -> Draft:
    if call.data["allow_rendered"]:
        return await async_parse(call.hass, call.data["automation"])
    if (typed := typed_under_tools(call)) is not None:
        return await async_parse(call.hass, typed)
    refuse_rendered(draft := await async_parse(call.hass, call.data["automation"]))
    return draft


async def async_parse(hass: HomeAssistant, automation: Any) -> Draft:
    """Parse YAML text or a mapping into a draft automation."""
    with _translated():
        return await async_get_coordinator(hass).worker.async_run(lambda _: parse(automation))


async def async_check(hass: HomeAssistant, draft: Draft, replaces: str | None = None) -> dict[str, Any]:
    """Return the findings that the draft would add, in the response format of the `run` action."""
    return (await async_preview_draft(hass, draft, replaces)).response


async def async_preview_draft(hass: HomeAssistant, draft: Draft, replaces: str | None) -> Preview:
    """Preview a draft's findings, as a new automation or in place of the one that `replaces` names."""
    async with one_at_a_time(hass):
        _refuse_before_start(hass)
        with _translated():
            config_id = ids.existing_id(replaces, async_known(hass)) if replaces else ids.new_id(draft, None)
            return await async_preview(async_get_coordinator(hass), draft, config_id)


async def async_create(call: ServiceCall, draft: Draft, *, force_new: bool) -> dict[str, Any]:
    """Check and save a draft, with the call's `automation_id`, `allow_findings` and `stop_running`."""
    name, stop_running = call.data.get("automation_id"), call.data["stop_running"]
    if name and call.service == "approve":
        name = async_resolve_automation(call.hass, name)
    veto = None if call.data["allow_findings"] else _refuse_errors
    return await async_check_and_save(
        call.hass, draft, name, call.context, force_new=force_new, veto=veto, stop_running=stop_running
    )


def _refuse_errors(preview: Preview) -> None:
    if preview.errors:
        reasons = " ".join(plain(each.passages()[0].spans) for each in preview.errors[:_ERRORS_NAMED])
        raise refusal("adds_errors", reasons=reasons)


@callback
def async_resolve_automation(hass: HomeAssistant, name: str) -> str:
    """Resolve the config id, entity id or visible name of the automation to replace. It must exist."""
    known = async_known(hass)
    if name in known or {name, name.removeprefix(ids.PREFIX)} & set(known.values()):
        return name
    states = hass.states.async_all("automation")
    called = sorted(each.entity_id for each in states if each.name.casefold() == name.strip().casefold())
    if len(called) > 1:
        raise refusal("ambiguous_automation", name=name, entity_ids=", ".join(called))
    if not called:
        raise refusal("unknown_automation", name=name)
    return known.get(called[0]) or called[0]


@callback
def async_known(hass: HomeAssistant) -> dict[str, str | None]:
    """Return the config id of each loaded or disabled automation, by entity id."""
    disabled = {
        entry.entity_id: entry.unique_id
        for entry in er.async_get(hass).entities.values()
        if entry.disabled_by and entry.domain == "automation"
    }
    return disabled | {
        state.entity_id: state.attributes.get("id")
        for state in hass.states.async_all("automation")
        if ATTR_RESTORED not in state.attributes
    }


async def async_check_and_save(
    hass: HomeAssistant,
    draft: Draft,
    name: str | None,
    context: Context,
    *,
    force_new: bool,
    veto: Veto | None,
    stop_running: bool = False,
) -> dict[str, Any]:
    """Check a draft and save it, with no other write between the two."""

    async def create() -> dict[str, Any]:
        file = await hass.async_add_executor_job(_read_automations, hass)
        with _translated():
            config_id = ids.new_id(draft, name) if force_new else _id_to_update(hass, file, draft, name)
            entry, index = {"id": config_id, **ids.without_id(draft)}, _index_in(hass, file, config_id)
            checked = await _async_findings(hass, entry, veto)
        change = await hass.async_add_executor_job(_with_entry, file, index, entry)
        title = await async_say(hass, text("saved_draft", name=quoted(str(draft.get("alias") or config_id))))
        undo_id = await async_save(
            hass, title, [change], context, stop_running=stop_running, automation_id=config_id
        )
        entity_id = next(each for each, known in async_known(hass).items() if known == config_id)
        return ids.created(config_id, entity_id, is_new=index is None) | {
            "undo_id": undo_id,
            "yaml": await hass.async_add_executor_job(dump, entry),
            **checked,
        }

    return await async_exclusively(hass, create)


async def _async_findings(hass: HomeAssistant, entry: Draft, veto: Veto | None) -> dict[str, Any]:
    """Check a draft before it is saved, and return the response keys that report the result."""
    if veto is None and hass.state is not CoreState.running:
        # No finding could stop this save, so it need not wait until a check is possible.
        await async_validate(hass, entry)
        skipped = {"name": entry.get("alias"), "entity_id": None, "reason": str(refusal("not_started"))}
        return {"findings": [], "skipped_details": [skipped], "partly_checked": []}
    _refuse_before_start(hass)
    preview = await async_preview(async_get_coordinator(hass), entry, entry["id"])
    if veto:
        veto(preview)
    return {"findings": preview.response["findings"]} | {
        key: [skipped for skipped in preview.response[key] if skipped["entity_id"] == preview.entity_id]
        for key in ("skipped_details", "partly_checked")
    }


def _read_automations(hass: HomeAssistant) -> Document:
    try:
        file = Document.read(Path(hass.config.path(AUTOMATION_CONFIG_PATH)))
    except RefusedError:
        raise refusal("unreadable_file") from None
    if file.data and not isinstance(file.data, list):
        raise refusal("unreadable_file")
    return file


def _with_entry(file: Document, index: int | None, entry: Draft) -> FileChange:
    return with_entry_added(file, entry) if index is None else with_entry_replaced(file, index, entry)


@callback
def _id_to_update(hass: HomeAssistant, file: Document, draft: Draft, automation_id: str | None) -> str:
    if name := ids.given_name(draft, automation_id):
        return ids.existing_id(name, async_known(hass))
    aliases: dict[str, Any] = {}
    for config_id in ids.alias_ids(draft):
        loaded = async_routine_by_key(hass, f"automation:{config_id}")
        configs = [file.data[index] for index in _positions(file, config_id)] or [loaded and loaded.config]
        aliases |= {config_id: configs[0].get("alias")} if configs[0] else {}
    return ids.id_for_alias(draft, aliases)


def _positions(file: Document, config_id: str) -> list[int]:
    entries = enumerate(file.data or ())
    return [index for index, each in entries if isinstance(each, dict) and each.get("id") == config_id]


@callback
def _index_in(hass: HomeAssistant, file: Document, config_id: str) -> int | None:
    """Return the position in the file of the automation that a draft replaces, or None for a new one."""
    positions = _positions(file, config_id)
    if positions[1:]:
        raise RedeployError(
            f"Several automations have the id {config_id}, so it does not say which to replace"
        )
    loaded = async_routine_by_key(hass, f"automation:{config_id}")
    sources = (annotation(key) for key in (loaded.config if loaded else ()) if key == "id")
    is_elsewhere = any(source and Path(source[0]).name != file.path.name for source in sources)
    if is_elsewhere or (not positions and config_id in async_known(hass).values()):
        raise ids.stored_elsewhere(config_id)
    return next(iter(positions), None)


@callback
def _refuse_before_start(hass: HomeAssistant) -> None:
    if hass.state is not CoreState.running:
        raise refusal("not_started")


@contextmanager
def _translated() -> Iterator[None]:
    """Turn the errors of the code shared with the REST client into translated action errors."""
    try:
        yield
    except MalformedAutomationError as err:
        raise refusal("malformed_automation", reason=str(err)) from err
    except (InvalidYamlError, InvalidAutomationError) as err:
        raise refusal("invalid_automation", reason=str(err)) from err
    except RedeployError as err:
        raise refusal("cannot_replace", reason=str(err)) from err
