"""The built-in matcher's score. Run with `-s` to see the figures and each miss."""

from collections import Counter

from homeassistant.exceptions import ServiceValidationError
import pytest

from .conftest import load
from .labels import call_data, chosen, verdict


@pytest.mark.parametrize("name", ["requests_tuning.yaml", "requests_later.yaml"])
async def test_most_requests_are_right_and_none_is_wrong(sample, name):
    requests, tally = load(name), Counter()
    for request, label in requests.items():
        try:
            result = await sample.ask("suggest", **call_data(request))
        except ServiceValidationError as err:
            assert err.translation_key == "invalid_request", request
            result = {}
        tally[outcome := verdict(result, label)] += 1
        tally["to refuse"] += label is None
        if outcome != "right":
            print(outcome, request, result and (result["unmatched"], list(chosen(result))))
    print(name, len(requests), dict(tally))
    assert tally["wrong"] == 0
    assert tally["right"] >= 0.8 * len(requests)
