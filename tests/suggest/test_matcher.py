"""The built-in matcher's score. Run with `-s` to see the figures and each miss."""

from collections import Counter

from homeassistant.exceptions import ServiceValidationError
import pytest

from custom_components.automationscheck.suggest.parse.request import from_sentence

from .conftest import load
from .labels import call_data, chosen, verdict


@pytest.mark.parametrize(
    ("home_file", "name", "share"),
    [
        ("home.yaml", "requests_basic.yaml", 0.8),
        ("home.yaml", "requests_paraphrased.yaml", 0.8),
        ("home.yaml", "requests_everyday.yaml", 0.6),
        ("flat.yaml", "requests_flat.yaml", 0.8),
        ("flat.yaml", "requests_traps.yaml", 0.8),
    ],
)
async def test_most_requests_are_right_and_none_is_wrong(sample, name, share):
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
    assert tally["right"] >= share * len(requests)


@pytest.mark.parametrize(
    ("sentence", "first"),
    [
        ("When it is dark and the door opens, turn on the lamp", "the door opens"),
        ("When Tom is home and motion is detected, turn on the lamp", "motion is detected"),
        ("If there is motion after 11pm, turn on the lamp", "there is motion"),
        ("At night, if the door opens, turn on the lamp", "the door opens"),
        ("After sunset turn on the lamp if Tom is home", "After sunset"),
        ("When the power is above 5 W after 9pm, turn on the lamp", "the power is above 5 W"),
    ],
)
def test_what_happens_comes_before_what_merely_holds(sentence, first):
    assert from_sentence(sentence).conditions[0] == first
