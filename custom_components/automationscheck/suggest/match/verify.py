"""Verifies that an answer chooses only listed candidates and valid values, whoever gave it."""

from collections.abc import Iterable, Mapping, Sequence
import json
from typing import Any

from ..candidates.model import Candidate, ChosenCandidate, Config
from ..candidates.ranking import CandidateList

MAX_ANSWER = 100_000
_OPTIONAL_PARAM_KEYS = {"paramName", "paramUnit", "paramEnum"}

type Match = Mapping[int, Sequence[ChosenCandidate]]
"""The chosen candidates for each phrase, by its serial number."""


class BadAnswerError(Exception):
    """An answer is invalid. The message says what to correct, and quotes nothing of the answer."""


def as_answer(rows: Sequence[CandidateList], match: Match) -> Config:
    """Return the choices as the public `auxiliary_config`."""
    answer: Config = {"conditions": [], "actions": []}
    for row in rows:
        configs = [candidate.as_dict(row.key, values) for candidate, values in match[row.serial]]
        answer[f"{row.kind}s"].append({"serialNum": row.serial, "query": row.query, "configs": configs})
    return answer


def verify(rows: Sequence[CandidateList], answer: object) -> Match:
    """Return the choices in an answer, given as JSON text or as an object, or raise `BadAnswerError`."""
    if isinstance(answer, str):
        if len(answer) > MAX_ANSWER:
            raise BadAnswerError(f"the answer is longer than {MAX_ANSWER:,} characters")
        try:
            answer = json.loads(answer)
        except (ValueError, RecursionError) as err:
            raise BadAnswerError("the answer is not one JSON object with nothing round it") from err
    sections = _object(answer, "the answer", {"conditions", "actions"})
    match: dict[int, list[ChosenCandidate]] = {}
    for kind in ("condition", "action"):
        own = {row.serial: row for row in rows if row.kind == kind}
        for entry in _list(sections[f"{kind}s"], f"{kind}s"):
            item = _object(entry, f"each item of {kind}s", {"serialNum", "query", "configs"}, {"queryType"})
            serial = item["serialNum"]
            # Selectors have no whole numbers, so a structured answer may say 1.0.
            if type(serial) not in (int, float) or serial not in own or item.get("queryType", kind) != kind:
                raise BadAnswerError(f"the serialNum of an item of {kind}s must be one of {list(own)}")
            if (serial := int(serial)) in match:
                raise BadAnswerError(f"row {serial} is answered twice")
            match[serial] = _choices(own[serial], item)
    if missing := [row.serial for row in rows if row.serial not in match]:
        raise BadAnswerError(f"row {missing[0]} is not answered")
    return match


def _choices(row: CandidateList, item: Mapping[str, Any]) -> list[ChosenCandidate]:
    where = f"row {row.serial}"
    if item["query"] != row.query:
        raise BadAnswerError(f"the query of {where} differs from the list's")
    choices = []
    id_key, name_key = f"{row.key}Id", f"{row.key}Name"
    for entry in _list(item["configs"], f"the configs of {where}"):
        config = _object(entry, f"a config of {where}", {id_key, name_key}, {"params"})
        candidate = next((candidate for candidate in row.candidates if candidate.id == config[id_key]), None)
        if candidate is None:
            raise BadAnswerError(f"the {id_key} of {where} is not in that row of the list")
        if config[name_key] != candidate.name:
            raise BadAnswerError(f"the {name_key} of {where} is not the one listed with its {id_key}")
        choices.append(ChosenCandidate(candidate, _values(candidate, config.get("params", []), where)))
    distinct = {choice.candidate for choice in choices}
    alike = row.kind == "condition" and len({candidate.name for candidate in distinct}) == 1
    if len(choices) > 1 and not (alike and len(distinct) == len(choices)):
        raise BadAnswerError(f"{where} has more than one config")
    return choices


def _values(candidate: Candidate, entries: object, where: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for entry in _list(entries, f"the params of {where}"):
        item = _object(entry, f"a param of {where}", {"paramId", "value"}, _OPTIONAL_PARAM_KEYS)
        param = next((param for param in candidate.params if param.id == item["paramId"]), None)
        if param is None or param.id in given:
            raise BadAnswerError(f"{where} has a param that its config does not list, or has one twice")
        listed = param.as_dict()
        if any(item[key] != listed[key] for key in item.keys() - {"value"}):
            raise BadAnswerError(
                f"only the value of the param {param.id} of {where} may differ from the list"
            )
        if isinstance(value := item["value"], bool) or not isinstance(value, str | int | float):
            raise BadAnswerError(f"the value of the param {param.id} of {where} must be a string")
        given[param.id] = str(value)
    values = {param.id: given.get(param.id, param.default) for param in candidate.params}
    for param in candidate.params:
        try:
            param.convert(values[param.id])
        except ValueError as err:
            raise BadAnswerError(f"the param {param.id} of {where} {err}") from err
    return values


def _object(value: object, what: str, required: set[str], optional: Iterable[str] = ()) -> Mapping[str, Any]:
    if not isinstance(value, dict) or not required <= value.keys() <= required.union(optional):
        raise BadAnswerError(f"{what} must be an object with the keys {', '.join(sorted(required))}")
    return value


def _list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise BadAnswerError(f"{what} must be a list")
    return value
