"""The actions. All are for administrators, since findings describe the configuration."""

from functools import partial

from homeassistant.core import (
    CoreState,
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.service import async_register_admin_service
from homeassistant.helpers.typing import VolDictType
import probatio

from .const import DOMAIN
from .coordinator import async_get_coordinator
from .errors import refusal

_TARGET: VolDictType = {probatio.Optional("automation_id"): probatio.Any(None, cv.string)}
_DRAFT: VolDictType = {
    probatio.Required("automation"): probatio.Any(str, dict, list),
    **_TARGET,
    probatio.Optional("allow_rendered", default=False): cv.boolean,
}
_ENTITY = probatio.Schema({probatio.Required("entity_id"): cv.entity_id})
_FINDING: VolDictType = {probatio.Required("finding_id"): cv.string}
_ALLOW: VolDictType = {probatio.Optional("allow_findings", default=False): cv.boolean}
_STOP: VolDictType = {probatio.Optional("stop_running", default=False): cv.boolean}

# Action, then the module that has `async_handle_<action>`, its response and its fields.
_ACTIONS: dict[str, tuple[str, SupportsResponse, VolDictType]] = {
    "check": ("editing.drafts", SupportsResponse.ONLY, _DRAFT),
    "create_automation": (
        "editing.drafts",
        SupportsResponse.OPTIONAL,
        {
            **_DRAFT,
            **_ALLOW,
            **_STOP,
            probatio.Optional("force_new", default=True): cv.boolean,
            probatio.Optional("return_errors", default=False): cv.boolean,
        },
    ),
    "propose_fixes": ("editing.fixes", SupportsResponse.ONLY, _FINDING),
    "apply_fix": (
        "editing.fixes",
        SupportsResponse.OPTIONAL,
        {**_FINDING, **_STOP, probatio.Required("fix_id"): cv.string},
    ),
    "undo_fix": (
        "editing.fixes",
        SupportsResponse.OPTIONAL,
        {probatio.Required("undo_id"): cv.string, **_STOP},
    ),
    "why": (
        "why.asking",
        SupportsResponse.ONLY,
        {probatio.Required("entity_id"): cv.entity_id, probatio.Optional("at"): cv.datetime},
    ),
    "suggest": (
        "suggest.suggesting",
        SupportsResponse.ONLY,
        {
            probatio.Optional("raw_config"): probatio.Any(None, dict),
            probatio.Optional("request"): cv.string,
            probatio.Optional("ai_task_entity"): cv.entity_domain("ai_task"),
            probatio.Optional("auxiliary_config"): probatio.Any(None, str, dict),
            probatio.Optional("output_format"): cv.string,
        },
    ),
    "approve": (
        "suggest.suggesting",
        SupportsResponse.OPTIONAL,
        {probatio.Required("suggestion_id"): cv.string, **_TARGET, **_ALLOW, **_STOP},
    ),
}


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    async_register_admin_service(hass, DOMAIN, "run", _async_run, supports_response=SupportsResponse.OPTIONAL)
    async_register_admin_service(hass, DOMAIN, "explain", _async_explain, _ENTITY, SupportsResponse.ONLY)
    for name, (module, response, fields) in _ACTIONS.items():
        handler = partial(_async_delegate, module)
        async_register_admin_service(hass, DOMAIN, name, handler, probatio.Schema(fields), response)


async def _async_run(call: ServiceCall) -> ServiceResponse:
    coordinator = async_get_coordinator(call.hass)
    await coordinator.async_check()
    return await coordinator.async_response() if call.return_response else None


async def _async_explain(call: ServiceCall) -> ServiceResponse:
    coordinator, entity_id = async_get_coordinator(call.hass), call.data["entity_id"]
    if call.hass.state is not CoreState.running:
        raise refusal("not_started")
    home = await coordinator.worker.async_home()
    explained = await coordinator.worker.async_run(lambda bench: bench.explain(home, entity_id))
    if explained.is_unknown and not er.async_get(call.hass).async_is_registered(entity_id):
        raise refusal("unknown_entity", entity_id=entity_id)
    return await coordinator.worker.async_run(lambda _: explained.as_dict())


async def _async_delegate(name: str, call: ServiceCall) -> ServiceResponse:
    """Most homes never call these, so their code is loaded on first use."""
    try:
        async_get_coordinator(call.hass)
        module = await async_import_module(call.hass, f"{__package__}.{name}")
        response: ServiceResponse = await getattr(module, f"async_handle_{call.service}")(call)
    except HomeAssistantError as error:
        # Over REST an error has only its message, from which a program cannot tell its kind.
        if not (call.data.get("return_errors") and call.return_response):
            raise
        return {"success": False, "error": error.translation_key, "message": str(error)}
    return response if call.return_response else None
