"""`check` and `create_automation`."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from homeassistant.core import Context, CoreState, HomeAssistant, ServiceCall, callback
from homeassistant.helpers.singleton import singleton
from homeassistant.util.yaml import dump

from ..client import ids
from ..client.draft import Draft, parse
from ..client.exceptions import ClientError, InvalidAutomationError, InvalidYamlError, RedeployError
from ..const import DOMAIN
from ..coordinator import Coordinator, async_get_coordinator
from ..errors import failure, refusal
from ..present.spans import plain
from .preview import Preview, async_preview
from .rendered import refuse_rendered
from .saving import async_known, async_save

_ERRORS_NAMED = 3

type Veto = Callable[[Preview], None]
"""Raises if the draft must not be saved."""


async def async_handle_check(call: ServiceCall) -> dict[str, Any]:
    """The `check` action."""
    draft = await _async_parse(call)
    return await async_check(call.hass, draft, call.data.get("automation_id"))


async def async_handle_create_automation(call: ServiceCall) -> dict[str, Any]:
    """The `create_automation` action."""
    draft = await _async_parse(call)
    return await async_create(call, draft, force_new=call.data["force_new"])


async def _async_parse(call: ServiceCall) -> Draft:
    draft = await async_parse(call.hass, call.data["automation"])
    if not call.data["allow_rendered"]:
        refuse_rendered(draft)
    return draft


async def async_parse(hass: HomeAssistant, automation: Any) -> Draft:
    """From YAML text or a mapping."""
    with _translated():
        return await async_get_coordinator(hass).worker.async_run(lambda _: parse(automation))


async def async_check(hass: HomeAssistant, draft: Draft, replaces: str | None = None) -> dict[str, Any]:
    """The findings that the draft would add, in the shape of `run`."""
    return (await async_try(hass, draft, replaces)).response


async def async_try(hass: HomeAssistant, draft: Draft, replaces: str | None) -> Preview:
    """As a new automation, or in place of one."""
    async with one_at_a_time(hass):
        coordinator = _ready(hass)
        with _translated():
            config_id = _config_id(hass, draft, replaces, force_new=not replaces)
            return await async_preview(coordinator, draft, config_id)


async def async_create(call: ServiceCall, draft: Draft, *, force_new: bool) -> dict[str, Any]:
    """Check and save, heeding the call's `automation_id` and `allow_findings`."""
    name = call.data.get("automation_id")
    veto: Veto = (lambda _: None) if call.data["allow_findings"] else _refuse_errors
    if name and call.service == "approve":
        name = async_replaced(call.hass, name)
    return await async_check_and_save(call.hass, draft, name, force_new, veto, call.context)


def _refuse_errors(preview: Preview) -> None:
    if preview.errors:
        reasons = " ".join(plain(told.passages()[0].spans) for told in preview.errors[:_ERRORS_NAMED])
        raise refusal("adds_errors", reasons=reasons)


@callback
def async_replaced(hass: HomeAssistant, name: str) -> str:
    """The config id of an automation that must exist, by that id, its entity id or its visible name."""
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


async def async_check_and_save(
    hass: HomeAssistant, draft: Draft, name: str | None, force_new: bool, veto: Veto, context: Context
) -> dict[str, Any]:
    """No other draft or fix comes between the two."""
    work = _async_create(hass, draft, name, force_new, veto, context)
    # An automation that re-deploys itself is stopped by the reload; the save must still finish.
    return await asyncio.shield(hass.async_create_task(work))


async def _async_create(
    hass: HomeAssistant, draft: Draft, name: str | None, force_new: bool, veto: Veto, context: Context
) -> dict[str, Any]:
    # Two drafts can each be sound and still form a loop together.
    async with one_at_a_time(hass):
        coordinator = _ready(hass)
        with _translated():
            config_id = _config_id(hass, draft, name, force_new=force_new)
            preview = await async_preview(coordinator, draft, config_id)
            veto(preview)
            is_new = config_id not in async_known(hass).values()
            entity_id = await async_save(hass, config_id, draft, context)
    skipped, partly = (
        [gap for gap in preview.response[key] if gap["entity_id"] == preview.entity_id]
        for key in ("skipped_details", "partly_checked")
    )
    return ids.created(config_id, entity_id, is_new=is_new) | {
        "yaml": await hass.async_add_executor_job(dump, {"id": config_id, **ids.without_id(draft)}),
        "findings": preview.response["findings"],
        "skipped_details": skipped,
        "partly_checked": partly,
    }


@singleton(f"{DOMAIN}_drafts")
def one_at_a_time(hass: HomeAssistant) -> asyncio.Lock:
    """Held from checking a change until it is loaded."""
    return asyncio.Lock()


@callback
def _ready(hass: HomeAssistant) -> Coordinator:
    if hass.state is not CoreState.running:
        raise refusal("not_started")
    return async_get_coordinator(hass)


@callback
def _config_id(hass: HomeAssistant, draft: Draft, name: str | None, *, force_new: bool) -> str:
    return ids.new_id(draft, name) if force_new else ids.existing_id(draft, name, async_known(hass))


@contextmanager
def _translated() -> Iterator[None]:
    """The code shared with the client raises the client's errors."""
    try:
        yield
    except (InvalidYamlError, InvalidAutomationError) as err:
        raise refusal("invalid_automation", reason=str(err)) from err
    except RedeployError as err:
        raise refusal("cannot_replace", reason=str(err)) from err
    except ClientError as err:
        raise failure("not_saved", reason=str(err)) from err
