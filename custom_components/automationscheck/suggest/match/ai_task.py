"""Lets an AI Task entity choose. `ai_task` is optional and heavy, so only its action is used."""

import asyncio
from collections.abc import Sequence

from homeassistant.core import Context, HomeAssistant, callback

from ...const import NAME
from ...errors import failure
from ..candidates.model import Config
from ..candidates.ranking import CandidateList
from .prompt import write_retry, write_structure
from .verify import BadAnswerError, Match, verify

TIMEOUT = 300


@callback
def async_preferred_entity(hass: HomeAssistant) -> str | None:
    """Return the AI Task entity that the user chose for generating data, if any."""
    preferences = hass.data.get("ai_task_preferences")
    return preferences.gen_data_entity_id if preferences else None


async def async_match(
    hass: HomeAssistant, entity_id: str, prompt: str, rows: Sequence[CandidateList], context: Context
) -> Match:
    """Ask the model to choose candidates, and verify its answer. A bad answer gets one more try."""
    task = {"task_name": NAME, "entity_id": entity_id, "structure": write_structure(rows)}
    try:
        return verify(rows, await _async_ask(hass, task | {"instructions": prompt}, context))
    except BadAnswerError as err:
        retry = write_retry(prompt, str(err))
    try:
        return verify(rows, await _async_ask(hass, task | {"instructions": retry}, context))
    except BadAnswerError as err:
        raise failure("bad_model_answer", entity_id=entity_id, reason=str(err)) from err


async def _async_ask(hass: HomeAssistant, data: Config, context: Context) -> object:
    try:
        async with asyncio.timeout(TIMEOUT):
            response = await hass.services.async_call(
                "ai_task", "generate_data", data, blocking=True, context=context, return_response=True
            )
    except Exception as err:  # Providers let their own libraries' exceptions through.
        reason = str(err) or type(err).__name__
        raise failure("model_failed", entity_id=data["entity_id"], reason=reason) from err
    return response["data"] if response else None
