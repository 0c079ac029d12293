"""Handles the `suggest` and `approve` actions."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from homeassistant.core import Context, HomeAssistant, ServiceCall
from homeassistant.util.yaml import dump
import probatio

from ..client.draft import parse
from ..editing.drafts import async_check, async_create
from ..errors import refusal
from . import pending
from .assemble import assemble
from .candidates.ha_descriptions import async_descriptions
from .candidates.ranking import CandidateList, build_rows
from .candidates.targets import async_targets
from .match import ai_task
from .match.prompt import write_prompt
from .match.verify import BadAnswerError, Match, as_answer, verify
from .parse.request import MAX_SENTENCE, SuggestRequest, from_phrases, from_sentence


async def async_handle_suggest(call: ServiceCall) -> dict[str, Any]:
    """Handle the `suggest` action: draft and check an automation, or say which phrases did not match."""
    hass = call.hass
    request = _request(call.data)
    rows = await _async_rows(hass, call.context, request)
    prompt = write_prompt(rows, call.data.get("output_format"))
    matched_by, match = await _async_match(call, rows, prompt)
    automation, unmatched = assemble(request.name, rows, match, built_in=matched_by == "built_in")
    # People read it from the top, so the outcome comes first and the long parts last.
    result = {
        "unmatched": [query for query, _ in unmatched],
        "unmatched_details": [{"query": query, "reason": reason} for query, reason in unmatched],
        "matched_by": matched_by,
        "raw_config": request._asdict(),
        "auxiliary_config": as_answer(rows, match),
        "config_list": [row.as_dict() for row in rows],
        "prompt": prompt,
    }
    if automation is None:
        return result
    # As plain data with no part shared, or the YAML would have anchors.
    draft = await hass.async_add_executor_job(parse, automation)
    findings = (await async_check(hass, draft))["findings"]
    return {
        "automation": deepcopy(draft),
        "suggestion_id": pending.keep(hass, draft),
        "findings": findings,
        "yaml": dump(draft),
        **result,
    }


async def async_handle_approve(call: ServiceCall) -> dict[str, Any]:
    """Handle the `approve` action: save a pending suggestion as an automation."""
    draft = pending.recall(call.hass, call.data["suggestion_id"])
    created = await async_create(call, draft, force_new=not call.data.get("automation_id"))
    return created | {"status": "approved"}


async def async_prompt(hass: HomeAssistant, context: Context, phrases: Mapping[str, Any]) -> str:
    """Return the prompt with the rules and candidates, for a caller that does the matching itself."""
    return write_prompt(await _async_rows(hass, context, _request({"raw_config": phrases})), None)


async def _async_rows(hass: HomeAssistant, context: Context, request: SuggestRequest) -> list[CandidateList]:
    targets = await async_targets(hass, context.user_id)
    known = await async_descriptions(hass, {target.domain for target in targets})
    return await hass.async_add_executor_job(build_rows, request, targets, known)


def _request(data: Mapping[str, Any]) -> SuggestRequest:
    raw_config, sentence = data.get("raw_config"), data.get("request")
    if data.get("auxiliary_config") is not None and not raw_config:
        raise refusal("answer_without_phrases")
    try:
        if bool(raw_config) == bool(sentence):
            raise probatio.Invalid("give either raw_config or request")
        if len(data.get("output_format", "")) > MAX_SENTENCE:
            raise probatio.Invalid(f"output_format is longer than {MAX_SENTENCE:,} characters")
        return from_phrases(raw_config) if raw_config else from_sentence(str(sentence))
    except probatio.Invalid as err:
        raise refusal("invalid_request", reason=str(err)) from err


async def _async_match(call: ServiceCall, rows: Sequence[CandidateList], prompt: str) -> tuple[str, Match]:
    """Return who chose the candidates (the caller, an AI Task entity or the matcher), and the choices."""
    if (answer := call.data.get("auxiliary_config")) is not None:
        try:
            return "caller", verify(rows, answer)
        except BadAnswerError as err:
            raise refusal("bad_answer", reason=str(err)) from err
    if entity_id := call.data.get("ai_task_entity") or ai_task.async_preferred_entity(call.hass):
        return entity_id, await ai_task.async_match(call.hass, entity_id, prompt, rows, call.context)
    return "built_in", verify(rows, as_answer(rows, {row.serial: row.match for row in rows}))
