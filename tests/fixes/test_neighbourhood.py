"""A fix is verified on all that it can affect, and on nothing else."""

import pytest

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.edits.neighbourhood import Neighbourhoods
from custom_components.automationscheck.engine.model.catalog import Catalog
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine
from tests.engine.build import event, off, on, rule, state, when

DOOR, HALL, MODE = "binary_sensor.door", "light.hall", "input_boolean.away"
EDITED = rule("edited", when(DOOR, "on"), on(HALL), {"event": "greeted"}, only_if=state(MODE, "off"))
ELSEWHERE, ANYTHING = when("binary_sensor.window", "on"), on("fan.attic")


def neighbours(*configs):
    routines = tuple(Routine(f"automation.{each['id']}", each["id"], each["id"], each) for each in configs)
    home = Home(routines, entities={"light.all": Entity(members=(HALL, "light.porch"))})
    keys = Neighbourhoods(check(home).behaviours, Catalog(home)).of([routines[0].key], [])
    return {each.name for each in routines[1:] if each.key in keys}


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(rule("other", ELSEWHERE, off(HALL)), id="sets the same light"),
        pytest.param(rule("other", when(HALL), ANYTHING), id="hears the light"),
        pytest.param(rule("other", when("light.all"), ANYTHING), id="hears its group"),
        pytest.param(rule("other", ELSEWHERE, ANYTHING, only_if=state(HALL, "on")), id="tests the light"),
        pytest.param(rule("other", event("greeted"), ANYTHING), id="hears the event"),
        pytest.param(rule("other", ELSEWHERE, on(MODE)), id="sets what it tests"),
        pytest.param(rule("other", ELSEWHERE, off("automation.edited")), id="switches it off"),
        pytest.param(rule("other", event("state_changed"), ANYTHING), id="hears everything"),
    ],
)
def test_an_automation_that_is_linked(other):
    assert neighbours(EDITED, other) == {"other"}


def test_links_are_followed_at_any_distance():
    near, far = rule("near", when(HALL), on("switch.plug")), rule("far", when("switch.plug"), ANYTHING)
    assert neighbours(EDITED, near, far) == {"near", "far"}


def test_hearing_and_testing_the_same_entities_is_no_link():
    assert neighbours(EDITED, rule("other", when(DOOR, "on"), ANYTHING, only_if=state(MODE, "off"))) == set()
