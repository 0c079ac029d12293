"""The causes that `why` names, against what really happened."""

from collections import Counter

from .causes import judge_causes


async def test_no_cause_is_wrong_and_nearly_all_are_known(socket_enabled):
    known, wrong = Counter(), {}
    for seed in range(6):
        counted, wrong[seed] = await judge_causes(seed)
        known += counted
    assert not any(wrong.values()), wrong
    assert known[True] >= 0.95 * known.total() > 100
