"""What each tool says of itself. `handlers` has `async_<name>` for each."""

from typing import NamedTuple

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
from probatio import All, Optional, Range, Required


class Offered(NamedTuple):
    """One tool."""

    description: str
    parameters: VolDictType
    writes: bool = False


_ENTITY: VolDictType = {Required("entity_id"): All(str, cv.entity_id)}
_FINDING: VolDictType = {Required("finding_id"): str}
_DRAFT: VolDictType = {
    Required("automation", description="One automation, as YAML"): str,
    Optional("replaces", description="The id, entity id or name of an automation that it replaces"): str,
}
_PHRASES: VolDictType = {
    Required("name"): str,
    Required("conditions", description="When it should run, as short English phrases"): [str],
    Required("actions", description="What it should do, as short English phrases"): [str],
}

TOOLS = {
    "list_findings": Offered(
        "Check all automations and scripts, and list their faults, worst first.",
        {Optional("skip", description="How many to pass over, for the next page"): All(int, Range(min=0))},
    ),
    "explain": Offered("List what changes an entity, what it triggers and what reads it.", _ENTITY),
    "why": Offered(
        "Say who changed an entity and why, or why an automation did or did not run.",
        {**_ENTITY, Optional("at", description="Leave out what came after this ISO 8601 time"): str},
    ),
    "check_draft": Offered(
        "Find what is wrong with an automation before it is saved: unknown entities and actions, broken "
        "templates, and conflicts or loops with the existing ones. It changes nothing.",
        _DRAFT,
    ),
    "list_choices": Offered(
        "Give the fixed list of triggers and actions of this home that some phrases could mean, with the "
        "rules for choosing from it.",
        _PHRASES,
    ),
    "verify_choice": Offered(
        "Verify a choice from that list, and give it as a checked automation. It saves nothing.",
        {**_PHRASES, Required("answer", description="The JSON that the rules ask for"): str},
    ),
    "propose_fixes": Offered(
        "Give the verified edits that would mend a finding. It changes nothing.", _FINDING
    ),
    "save_automation": Offered(
        "Save an automation. One with any error or unknown name is refused.", _DRAFT, writes=True
    ),
    "apply_fix": Offered(
        "Save one of the proposed fixes.", {**_FINDING, Required("fix_id"): str}, writes=True
    ),
    "undo_fix": Offered(
        "Take a saved automation or an applied fix back.", {Required("undo_id"): str}, writes=True
    ),
}
