"""Finds the action calls whose data the action's own schema rejects."""

from collections.abc import Iterable

from ..budget import Budget
from ..model.behaviour import Behaviour, CallData
from ..model.inventory import Inventory, SchemaError, SchemaRequest
from ..weak_cache import weak_cache


@weak_cache
def calls_of(behaviour: Behaviour) -> tuple[CallData, ...]:
    """Return the distinct forms of call data that a behaviour's steps send."""
    return tuple({call: None for step in behaviour.steps for call in step.asked})


def refused_calls(
    behaviours: Iterable[Behaviour], inventory: Inventory, budget: Budget
) -> dict[CallData, SchemaError]:
    """Return the calls that their schema rejects. Sample text counts only where a number is accepted."""
    call_data = set[CallData]().union(*map(calls_of, behaviours))
    known = [call for call in call_data if call.request.action in inventory.actions]
    if not inventory.judge or not known:
        return {}
    examples = (_with_number(call) for call in known if call.example_field)
    requests = sorted({call.request for call in known}.union(examples))
    answers = dict(zip(requests, inventory.judge(requests, lambda: budget.spend(0)), strict=True))
    return {
        call: refusal
        for call in known
        if (refusal := answers[call.request])
        and (
            not call.example_field or (refusal.key == call.example_field and not answers[_with_number(call)])
        )
    }


def _with_number(call: CallData) -> SchemaRequest:
    action, data = call.request
    return SchemaRequest(
        action, tuple((key, "1" if key == call.example_field else value) for key, value in data)
    )
