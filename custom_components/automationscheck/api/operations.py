"""The table of operations. The actions, the websocket commands and the assistants' tools are made from it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from homeassistant.core import ServiceCall, SupportsResponse
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
import probatio
from probatio import All, Match, Maybe, Optional, Range, Required

from ..editing import drafts, fixes, replacing
from ..monitor.why.answer import async_handle_why
from ..sandbox.scenario import SCENARIO_FIELDS, moment
from ..suggest.actions import async_handle_approve, async_handle_suggest
from . import handlers, simulation, tool_handlers

type Handler = Callable[[ServiceCall], Awaitable[dict[str, Any] | None]]
"""A function that carries out an operation. It gets a `ServiceCall` from commands and tools too."""


@dataclass(frozen=True)
class Tool:
    """An operation as a tool for language models, with fewer fields and perhaps a shorter reply."""

    name: str
    description: str
    fields: VolDictType
    handler: Handler | None = None
    """The tool's own handler. If None, the operation's is called, with defaults for the other fields."""
    writes: bool = False


@dataclass(frozen=True)
class Operation:
    """One request that an administrator can make, as an action or the command `automationscheck/<name>`."""

    name: str
    handler: Handler
    fields: VolDictType = field(default_factory=dict)
    response: SupportsResponse | None = SupportsResponse.ONLY
    """Whether the action returns a response. None for a card-only operation, which has no action."""
    card_handler: Handler | None = None
    """The handler for the websocket command, if the card needs a reply with links and diagrams."""
    card_fields: VolDictType = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    is_long: bool = False
    """Whether the command can report its progress, and be cancelled."""


def _flag(name: str, *, default: bool = False) -> VolDictType:
    return {Optional(name, default=default): cv.boolean}


_TARGET: VolDictType = {Optional("automation_id"): Maybe(cv.string)}
_AUTOMATION = probatio.Any(str, dict, list)
_DRAFT: VolDictType = {
    Required("automation"): _AUTOMATION,
    **_TARGET,
    **_flag("allow_rendered"),
}
_SAVING = _flag("allow_findings") | _flag("stop_running")
_ENTITY: VolDictType = {Required("entity_id"): All(cv.string, cv.entity_id)}
_ID = All(cv.string, probatio.Strip, probatio.Lower)
_NAMED: VolDictType = {Required("entity_id", description="The id or the name of an entity"): str}
_REPLACE: VolDictType = {
    Required(key, description=f"The id or the name of the {key} entity or device"): str
    for key in ("old", "new")
}
_FINDING: VolDictType = {Required("finding_id"): cv.string}
_FIX: VolDictType = {**_FINDING, Required("fix_id"): cv.string}
_UNDO: VolDictType = {Required("undo_id"): cv.string}
_REPLACES: VolDictType = {
    Optional("replaces", description="The id, entity id or name of an automation that it replaces"): str
}
_TOOL_DRAFT: VolDictType = {Required("automation", description="One automation, as YAML"): str, **_REPLACES}
_SCENARIO = (
    "YAML with `steps`, and optionally `at` (a date and time) and `states` (by entity id). Each step is one "
    "of `set: {entity_id: state}`, `wait: seconds`, `event: type` with `event_data`, `action: name` with "
    "`target` and `data`, `restart: true` and `expect: {entity_id: state}`."
)
_PAGE: VolDictType = {
    Optional("skip", description="How many to pass over, for the next page"): All(int, Range(min=0))
}
_PHRASES: VolDictType = {
    Required("name"): str,
    Required("conditions", description="When it should run, as short English phrases"): [str],
    Required("actions", description="What it should do, as short English phrases"): [str],
}

OPERATIONS = (
    Operation(
        "run",
        handlers.async_run,
        response=SupportsResponse.OPTIONAL,
        tools=(
            Tool(
                "list_findings",
                "Check all automations and scripts, and list their faults, worst first.",
                _PAGE,
                tool_handlers.async_list_findings,
            ),
        ),
    ),
    Operation(
        "explain",
        handlers.async_explain,
        {
            Optional("entity_id"): All(cv.string, cv.entity_id),
            Optional("device_id"): All(cv.string, Match(r"[^.]+$")),
        },
        card_handler=handlers.async_explain_for_card,
        card_fields=_flag("disabled"),
        tools=(
            Tool(
                "explain",
                "List what changes an entity or a device, what it triggers and what reads it.",
                _NAMED,
                tool_handlers.async_explain,
            ),
        ),
    ),
    Operation(
        "why",
        async_handle_why,
        {**_ENTITY, Optional("at"): cv.datetime},
        card_handler=handlers.async_why_for_card,
        tools=(
            Tool(
                "why",
                "Say who changed an entity and why, or why an automation did or did not run.",
                {**_NAMED, Optional("at", description="Leave out what came after this ISO 8601 time"): str},
                tool_handlers.async_why,
            ),
        ),
    ),
    Operation(
        "check",
        drafts.async_handle_check,
        _DRAFT,
        tools=(
            Tool(
                "check_draft",
                "Find what is wrong with an automation before it is saved: unknown entities and actions, "
                "broken templates, and conflicts or loops with the existing ones. It changes nothing.",
                _TOOL_DRAFT,
                tool_handlers.async_check_draft,
            ),
        ),
    ),
    Operation(
        "suggest",
        async_handle_suggest,
        {
            Optional("raw_config"): Maybe(dict),
            Optional("request"): cv.string,
            Optional("ai_task_entity"): cv.entity_domain("ai_task"),
            Optional("auxiliary_config"): probatio.Any(None, str, dict),
            Optional("output_format"): cv.string,
        },
        tools=(
            Tool(
                "list_choices",
                "Give the fixed list of triggers and actions of this home that some phrases could mean, with "
                "the rules for choosing from it.",
                _PHRASES,
                tool_handlers.async_list_choices,
            ),
            Tool(
                "verify_choice",
                "Verify a choice from that list, and give it as a checked automation. It saves nothing.",
                {**_PHRASES, Required("answer", description="The JSON that the rules ask for"): str},
                tool_handlers.async_verify_choice,
            ),
        ),
    ),
    Operation(
        "propose_fixes",
        fixes.async_handle_propose_fixes,
        _FINDING,
        tools=(
            Tool(
                "propose_fixes",
                "Give the verified edits that would fix a finding. It changes nothing.",
                _FINDING,
            ),
        ),
    ),
    Operation(
        "create_automation",
        drafts.async_handle_create_automation,
        _DRAFT | _SAVING | _flag("force_new", default=True) | _flag("return_errors"),
        SupportsResponse.OPTIONAL,
        tools=(
            Tool(
                "save_automation",
                "Save an automation. One with any error or unknown name is refused.",
                _TOOL_DRAFT,
                tool_handlers.async_save_automation,
                writes=True,
            ),
        ),
    ),
    Operation(
        "approve",
        async_handle_approve,
        {Required("suggestion_id"): cv.string, **_TARGET, **_SAVING},
        SupportsResponse.OPTIONAL,
    ),
    Operation(
        "apply_fix",
        fixes.async_handle_apply_fix,
        _FIX | _flag("stop_running"),
        SupportsResponse.OPTIONAL,
        tools=(Tool("apply_fix", "Save one of the proposed fixes.", _FIX, writes=True),),
    ),
    Operation(
        "undo_fix",
        fixes.async_handle_undo_fix,
        _UNDO | _flag("stop_running"),
        SupportsResponse.OPTIONAL,
        tools=(Tool("undo_fix", "Take a saved automation or an applied fix back.", _UNDO, writes=True),),
    ),
    Operation(
        "replace",
        replacing.async_handle_replace,
        {Required("old"): _ID, Required("new"): _ID} | _flag("apply") | _flag("stop_running"),
        SupportsResponse.OPTIONAL,
        tools=(
            Tool(
                "preview_replace",
                "Show every change that putting one entity or device in another's place would make.",
                _REPLACE,
            ),
            Tool(
                "replace",
                "Put one entity or device in another's place everywhere.",
                _REPLACE,
                tool_handlers.async_replace,
                writes=True,
            ),
        ),
    ),
    Operation(
        "unused",
        handlers.async_unused,
        tools=(
            Tool(
                "list_unused",
                "List the automations, scripts, scenes and helpers that are no longer used.",
                {},
            ),
        ),
    ),
    Operation(
        "simulate",
        simulation.async_simulate,
        {**SCENARIO_FIELDS, Optional("automation"): _AUTOMATION, **_TARGET, **_flag("allow_rendered")},
        is_long=True,
        tools=(
            Tool(
                "simulate",
                "Play a scenario on a copy of the home, with or without a draft, and tell what would happen. "
                "It touches nothing.",
                {
                    Required("scenario", description=_SCENARIO): str,
                    Optional("automation", description="A draft to try, as YAML"): str,
                    **_REPLACES,
                },
                tool_handlers.async_simulate,
            ),
        ),
    ),
    Operation(
        "replay",
        simulation.async_replay,
        {**_DRAFT, Optional("start"): moment, Optional("end"): moment},
        card_fields=_flag("lanes"),
        is_long=True,
        tools=(
            Tool(
                "replay",
                "Play the last week again with a draft, and list the calls that it would have changed. "
                "It touches nothing.",
                _TOOL_DRAFT,
                tool_handlers.async_replay,
            ),
        ),
    ),
    Operation(
        "rules",
        handlers.async_rules,
        card_fields=_flag("latest"),
        tools=(
            Tool(
                "list_rules",
                "List the house rules, which no automation may break, each with its verdict.",
                {},
            ),
        ),
    ),
    Operation("make_exception", handlers.async_make_exception_for, _FINDING, response=None),
    Operation("export_inventory", handlers.async_export_inventory, response=SupportsResponse.OPTIONAL),
    Operation("overview", handlers.async_overview, _flag("all"), response=None),
    Operation(
        "map",
        handlers.async_map,
        {Optional("start"): [str], Optional("opened", default=list): All([str], probatio.Length(max=500))},
        response=None,
    ),
    Operation("editable", drafts.async_handle_editable, _ENTITY, response=None),
    Operation("finding", handlers.async_finding, _FINDING, response=None),
    Operation("ignore", handlers.async_ignore, {**_FINDING, Required("ignore"): bool}, response=None),
)
