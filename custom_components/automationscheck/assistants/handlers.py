"""What the tools do. Their caller is known to be an administrator."""

from typing import Any

from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..const import DOMAIN
from ..editing import drafts
from ..editing.preview import Preview
from ..engine.model.findings import Severity
from ..present.spans import plain
from ..suggest.suggesting import async_prompt

type Reply = dict[str, Any]

# A model invents names, so these refuse a draft even where they are no errors.
_UNKNOWN_NAMES = (
    "impossible_state", "undefined_variable", "unknown_action", "unknown_entity", "unknown_target",
    "unknown_trigger_id",
)  # fmt: skip
_OF_A_FINDING = ("id", "type", "severity", "automations", "message", "fix", "suggestion", "seen")
_COUNTS = ("errors", "warnings", "notes")


async def _async_act(hass: HomeAssistant, context: Context, action: str, **data: Any) -> Reply:
    return dict(
        await hass.services.async_call(DOMAIN, action, data, True, context, return_response=True) or {}
    )


def _only(reply: Reply, *keys: str) -> Reply:
    return {key: reply[key] for key in keys if reply.get(key) not in (None, [])}


def _findings(reply: Reply) -> list[Reply]:
    return [_only(each, *_OF_A_FINDING) for each in reply.get("findings", ()) if not each["ignored"]]


async def async_list_findings(hass: HomeAssistant, context: Context, skip: int = 0) -> Reply:
    """Without those that are ignored."""
    reply = await _async_act(hass, context, "run")
    return _only(reply, *_COUNTS, "checked", "skipped") | {"findings": _findings(reply)[skip:]}


async def async_explain(hass: HomeAssistant, context: Context, **data: str) -> Reply:
    """As the action."""
    return await _async_act(hass, context, "explain", **data)


async def async_why(hass: HomeAssistant, context: Context, **data: str) -> Reply:
    """The messages say all that the other keys do."""
    reply = await _async_act(hass, context, "why", **data)
    return {
        "message": reply["message"],
        "events": [_only(each, "time", "message") for each in reply["events"]],
    }


async def async_check_draft(hass: HomeAssistant, _: Context, automation: str, replaces: str = "") -> Reply:
    """Not through the action, which would take a conversation that a script began for rendered."""
    draft = await drafts.async_parse(hass, automation)
    reply = (await drafts.async_try(hass, draft, replaces and drafts.async_replaced(hass, replaces))).whole
    return _only(reply, *_COUNTS) | {"findings": _findings(reply)}


async def async_list_choices(hass: HomeAssistant, context: Context, **phrases: Any) -> Reply:
    """The caller is the model, so no other is asked."""
    return {"prompt": await async_prompt(hass, context, phrases)}


async def async_verify_choice(hass: HomeAssistant, context: Context, answer: str, **phrases: Any) -> Reply:
    """As the action `suggest` with an answer."""
    reply = await _async_act(hass, context, "suggest", raw_config=phrases, auxiliary_config=answer)
    return _only(reply, "yaml", "unmatched_details") | {"findings": _findings(reply)}


async def async_propose_fixes(hass: HomeAssistant, context: Context, **data: str) -> Reply:
    """As the action."""
    return await _async_act(hass, context, "propose_fixes", **data)


async def async_save_automation(
    hass: HomeAssistant, context: Context, automation: str, replaces: str = ""
) -> Reply:
    """Stricter than the action, and with no way round."""
    draft = await drafts.async_parse(hass, automation)
    name = replaces and drafts.async_replaced(hass, replaces)
    reply = await drafts.async_check_and_save(
        hass, draft, name, context, force_new=not name, veto=_refuse_faults
    )
    return _only(reply, "success", "id", "entity_id", "created", "undo_id") | {"findings": _findings(reply)}


def _refuse_faults(preview: Preview) -> None:
    reasons = [
        f"{plain(told.passages()[0].spans)} {told.fix}"
        for told in preview.findings
        if told.finding.severity is Severity.ERROR or told.finding.type in _UNKNOWN_NAMES
    ]
    reasons += (
        gap["reason"] for gap in preview.response["skipped_details"] if gap["entity_id"] == preview.entity_id
    )
    if reasons:
        raise HomeAssistantError(f"The automation was not saved. {' '.join(reasons)}")


async def async_apply_fix(hass: HomeAssistant, context: Context, **data: str) -> Reply:
    """As the action."""
    return await _async_act(hass, context, "apply_fix", **data)


async def async_undo_fix(hass: HomeAssistant, context: Context, **data: str) -> Reply:
    """As the action."""
    return await _async_act(hass, context, "undo_fix", **data)
