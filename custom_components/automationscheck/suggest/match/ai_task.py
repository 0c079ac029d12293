"""Asks an AI Task entity. `ai_task` is optional and heavy, so it is reached only through its action."""

import asyncio
from collections.abc import Sequence

from homeassistant.core import Context, HomeAssistant, callback

from ...const import NAME
from ...errors import failure
from ..candidates.listing import CandidateList
from ..candidates.model import Config
from .prompt import write_retry, write_structure
from .verify import BadAnswerError, Match, verify

TIMEOUT = 300


@callback
def async_preferred_entity(hass: HomeAssistant) -> str | None:
    """The entity that the user chose for generating data, if any."""
    preferences = hass.data.get("ai_task_preferences")
    return preferences.gen_data_entity_id if preferences else None


async def async_match(
    hass: HomeAssistant, entity_id: str, prompt: str, rows: Sequence[CandidateList], context: Context
) -> Match:
    """A bad answer gets one more try, with the reason."""
    try:
        return verify(rows, await _async_ask(hass, entity_id, prompt, write_structure(rows), context))
    except BadAnswerError as err:
        retry = write_retry(prompt, str(err))
    try:
        return verify(rows, await _async_ask(hass, entity_id, retry, write_structure(rows), context))
    except BadAnswerError as err:
        raise failure("bad_model_answer", entity_id=entity_id, reason=str(err)) from err


async def _async_ask(
    hass: HomeAssistant, entity_id: str, instructions: str, structure: Config, context: Context
) -> object:
    data = {"task_name": NAME, "entity_id": entity_id, "instructions": instructions, "structure": structure}
    try:
        async with asyncio.timeout(TIMEOUT):
            response = await hass.services.async_call(
                "ai_task", "generate_data", data, blocking=True, context=context, return_response=True
            )
    except Exception as err:  # Providers let their own libraries' exceptions through.
        raise failure("model_failed", entity_id=entity_id, reason=str(err) or type(err).__name__) from err
    return response["data"] if response else None
