"""Handles the assistants' tools that differ from their action. The caller is known to be an administrator."""

from itertools import batched
from typing import Any

from homeassistant.core import ServiceCall
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
import probatio

from ..client.draft import Draft
from ..const import DOMAIN
from ..editing import drafts
from ..editing.draft_findings import Preview
from ..editing.replacing import async_handle_replace
from ..engine.model.findings import Severity
from ..monitor.why import answer
from ..render.rich_text import plain
from ..sandbox.scenario import SCENARIO_FIELDS
from ..suggest.actions import async_handle_suggest, async_prompt
from . import handlers, simulation

type Reply = dict[str, Any]

# A model invents names, so these refuse a draft even where they are no errors.
_UNKNOWN_NAMES = (
    "impossible_state", "undefined_variable", "unknown_action", "unknown_entity", "unknown_target",
    "unknown_trigger_id",
)  # fmt: skip
_FINDING_KEYS = ("id", "type", "severity", "automations", "message", "fix", "suggestion", "seen")
_COUNTS = ("errors", "warnings", "notes")


def _only(reply: Reply, *keys: str) -> Reply:
    return {key: reply[key] for key in keys if reply.get(key) not in (None, [])}


def _findings(reply: Reply) -> list[Reply]:
    return [_only(each, *_FINDING_KEYS) for each in reply.get("findings", ()) if not each["ignored"]]


async def async_list_findings(call: ServiceCall) -> Reply:
    """Check now, and list the findings that are not ignored."""
    reply = await handlers.async_run(call)
    findings = _findings(reply)[call.data.get("skip", 0) :]
    return _only(reply, *_COUNTS, "checked", "skipped") | {"findings": findings}


async def async_explain(call: ServiceCall) -> Reply:
    """List all that uses an entity or a device, which the tool takes in one field."""
    name = call.data["entity_id"]
    data = {"entity_id" if "." in name else "device_id": name}
    return await handlers.async_explain(ServiceCall(call.hass, DOMAIN, "explain", data, call.context))


async def async_replace(call: ServiceCall) -> Reply:
    """Write a replacement. Unlike the action, this cannot end a run."""
    data = {**call.data, "apply": True, "stop_running": False}
    reply = await async_handle_replace(ServiceCall(call.hass, DOMAIN, "replace", data, call.context))
    return _only(reply, "message", "undo_id")


async def async_why(call: ServiceCall) -> Reply:
    """Return who changed an entity or why an automation ran, reduced to times and messages."""
    at = cv.datetime(call.data["at"]) if "at" in call.data else None
    reply = await answer.async_why(call.hass, call.data["entity_id"], at)
    events = [_only(each, "time", "message") for each in reply["events"]]
    return _only(reply, "message", "findings") | {"events": events}


async def _async_draft(call: ServiceCall) -> tuple[Draft, str | None]:
    """Return the parsed draft and the automation that it replaces."""
    # The action would assume that the draft's templates were rendered if a script began the conversation.
    draft, replaces = await drafts.async_parse(call.hass, call.data["automation"]), call.data.get("replaces")
    return draft, drafts.async_resolve_automation(call.hass, replaces) if replaces else None


async def async_check_draft(call: ServiceCall) -> Reply:
    """Return a draft's findings, including those that the automation it replaces already had."""
    reply = (await drafts.async_preview_draft(call.hass, *await _async_draft(call))).whole
    return _only(reply, *_COUNTS) | {"findings": _findings(reply)}


async def async_simulate(call: ServiceCall) -> Reply:
    """Play a scenario that is given as YAML, and reduce its timeline to times and messages."""
    fields = probatio.Schema(SCENARIO_FIELDS)(await drafts.async_parse(call.hass, call.data["scenario"]))
    reply = await simulation.async_simulate(_with_draft(call, fields))
    lines = (f"{each['seconds']:g} s: {each['message']}" for each in reply["timeline"])
    # A list would be cut to its first few items.
    return reply | {"timeline": ["\n".join(each) for each in batched(lines, 10, strict=False)]}


async def async_replay(call: ServiceCall) -> Reply:
    """Replay the last week with a draft, and reduce the differences to times and messages."""
    reply = await simulation.async_replay(_with_draft(call, {}))
    return reply | {"differences": [_only(each, "time", "message") for each in reply["differences"]]}


def _with_draft(call: ServiceCall, fields: Reply) -> ServiceCall:
    data = {
        **_only(dict(call.data), "automation"),
        "automation_id": call.data.get("replaces"),
        "allow_rendered": True,
    }
    return ServiceCall(call.hass, DOMAIN, call.service, fields | data, call.context)


async def async_list_choices(call: ServiceCall) -> Reply:
    """Return the prompt that lists the candidate triggers and actions, and the rules for choosing."""
    return {"prompt": await async_prompt(call.hass, call.context, dict(call.data))}


async def async_verify_choice(call: ServiceCall) -> Reply:
    """Verify the model's choice, and return it as a checked automation."""
    phrases = dict(call.data)
    data = {"auxiliary_config": phrases.pop("answer"), "raw_config": phrases}
    reply = await async_handle_suggest(ServiceCall(call.hass, DOMAIN, "suggest", data, call.context))
    return _only(reply, "yaml", "unmatched_details") | {"findings": _findings(reply)}


async def async_save_automation(call: ServiceCall) -> Reply:
    """Save a draft unless it has an error or an unknown name. Unlike the action, this has no override."""
    draft, name = await _async_draft(call)
    reply = await drafts.async_check_and_save(
        call.hass, draft, name, call.context, force_new=not name, veto=_refuse_faults
    )
    return _only(reply, "success", "id", "entity_id", "created", "undo_id") | {"findings": _findings(reply)}


def _refuse_faults(preview: Preview) -> None:
    reasons = [
        f"{plain(rendered.passages()[0].spans)} {rendered.fix}"
        for rendered in preview.findings
        if rendered.finding.severity is Severity.ERROR or rendered.finding.type in _UNKNOWN_NAMES
    ]
    skipped = preview.response["skipped_details"]
    reasons += (skip["reason"] for skip in skipped if skip["entity_id"] == preview.entity_id)
    if reasons:
        raise HomeAssistantError(f"The automation was not saved. {' '.join(reasons)}")
