"""What we make of a template, against what Home Assistant renders."""

from random import Random

from homeassistant.exceptions import TemplateError
from homeassistant.helpers import area_registry as ar, entity_registry as er, label_registry as lr
from homeassistant.helpers.template import Template
import pytest

from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.config.jinja import TemplateParser
from custom_components.automationscheck.engine.logic.formulas import NOW, Var, equals
from custom_components.automationscheck.engine.logic.solver import NoWitness, solve
from custom_components.automationscheck.engine.logic.value_sets import ANYTHING
from custom_components.automationscheck.engine.model.catalog import Catalog
from custom_components.automationscheck.engine.templates.evaluate.evaluator import TemplateEvaluator
from custom_components.automationscheck.engine.templates.evaluate.home_functions import HomeFunctions
from custom_components.automationscheck.engine.templates.evaluate.symbols import FAILED, Ref

LIGHTS = ["light.a", "light.b", "light.c"]
STATES = dict.fromkeys(LIGHTS, ("on", "off", "unavailable")) | {
    "sensor.level": (-2, -1.2, -1, -0.4, 0, 0.4, 1, 1.7, 3),
    "input_text.note": ("", "go", "gone", "stop"),
}


def world(home):
    return HomeFunctions(
        Catalog(home), lambda entity_id, name: Ref(Var(entity_id, name), "any" if name else "text"), NOW
    )


def ours(home, template):
    return TemplateEvaluator(TemplateParser({}), Budget()).value(template, {}, world(home))


@pytest.mark.parametrize(
    "template",
    [
        "{% for x in [4, 5, 6] %}{{ loop.revindex * 10 + loop.revindex0 }}{% endfor %}",
        "{% for x in [4, 5] %}{{ loop.previtem | default(1) }}{{ loop.nextitem | default(2) }}{% endfor %}",
        "{% set n = namespace({'a': 1}, b=2) %}{{ n.a + n.b }}",
        "{% set n = namespace(a=1) %}{% set m = n %}{% set m.a = 2 %}{{ n.a }}",
        "{% set n = namespace(a=1) %}{% set n = namespace() %}{{ n.a is defined }}",
        "{{ [iif(none, 1, 2, 3), iif(none, 1, 2), iif(0, 1, 2, 3), iif(1, if_true=7)] }}",
        "{{ '%s.%s' % ('light', 'a') }}",
        "{{ 'back_door'.endswith(('door', 'gate')) }}",
        "{{ dict({'a': 1}, **{'b': 2}) }}",
        "{{ max(*[1, 3]) }}",
        "{{ missing | default(default_value=5) + missing | default(boolean=true, default_value=2) }}",
        "{{ expand(['light.a', 'switch.b'], 'light.a') | map(attribute='entity_id') | list }}",
        "{{ expand('light.a', 'switch.b') | selectattr('domain', 'eq', 'switch') | list | count }}",
        "{{ expand('light.a', 'switch.b') | reject('in', expand('light.a')) | list | count }}",
        "{{ area_entities('yard') }}",
        "{{ area_entities('Yard') }}",
        "{{ label_entities('night') }}",
    ],
)
async def test_constants(hass, lab, template):
    """The area has a hidden light, and a label that another light has too."""
    label = lr.async_get(hass).async_create("Night").label_id
    area, registry = ar.async_get(hass).async_create("Yard", labels={label}), er.async_get(hass)
    for name, settings in (
        ("hidden", {"area_id": area.id, "hidden_by": er.RegistryEntryHider.USER}),
        ("placed", {"area_id": area.id}),
        ("labelled", {"labels": {label}}),
    ):
        registry.async_update_entity(
            registry.async_get_or_create("light", "test", name).entity_id, **settings
        )
    for entity_id in ("light.a", "switch.b"):
        hass.states.async_set(entity_id, "on")

    assert ours(await lab.load(), template) == Template(template, hass).async_render()


def random_test(rng, depth=2):
    if depth and rng.random() < 0.5:
        left, right = random_test(rng, depth - 1), random_test(rng, depth - 1)
        return rng.choice([f"({left} and {right})", f"({left} or {right})", f"(not {left})"])
    relation, bound = rng.choice(["<", "<=", "==", "!=", ">", ">="]), rng.randint(-2, 3)
    cast = rng.choice(["float", "int", "float(0) | round", "float * 2", "int + 1", "int - 2", "int * 2"])
    lights, word = rng.sample(LIGHTS, rng.randint(1, 3)), rng.choice(["on", "off"])
    some = rng.choice(
        [
            f"expand({lights}) | selectattr('state', 'eq', '{word}') | list",
            f"expand({lights}) | rejectattr('state', 'in', ['{word}', 'unavailable']) | list",
            f"{lights} | select('is_state', '{word}') | list",
            f"{lights} | map('states') | reject('ne', '{word}') | list",
            f"{lights} | select('has_value') | list + ['light.a'] | reject('is_state', 'on') | list",
        ]
    )
    return rng.choice(
        [
            f"(states('sensor.level') | {cast} {relation} {bound})",
            f"(({some}) | count {relation} {abs(bound)})",
            f"(({some}) == [])",
            f"(true if {some} else false)",
            f"('light.a' in {some})",
            f"is_state('{lights[0]}', {rng.choice([repr(word), [word, 'unavailable']])})",
            "(true if states('input_text.note') else false)",
            "states('input_text.note').startswith('go')",
        ]
    )


@pytest.mark.parametrize("seed", range(4))
async def test_random_tests(hass, lab, seed):
    """A template may stay unknown, but most do not, and none comes out the other way."""
    rng, home, decided = Random(seed), await lab.load(), 0
    for _ in range(200):
        template = f"{{{{ {random_test(rng)} }}}}"
        states = {entity_id: rng.choice(values) for entity_id, values in STATES.items()}
        for entity_id, value in states.items():
            hass.states.async_set(entity_id, value)
        facts = [equals(Var(entity_id), value) for entity_id, value in states.items()]
        test = TemplateEvaluator(TemplateParser({}), Budget()).test(template, {}, world(home))
        right, wrong = (test, ~test) if Template(template, hass).async_render() else (~test, test)

        assert solve([right, *facts], lambda _: ANYTHING, Budget()) is not NoWitness.IMPOSSIBLE, (
            template,
            states,
        )
        decided += solve([wrong, *facts], lambda _: ANYTHING, Budget()) is NoWitness.IMPOSSIBLE
    assert decided > 130


async def test_reading_the_state_of_nothing_fails(hass, lab):
    template = "{{ states(nothing) != 'on' }}"
    with pytest.raises(TemplateError):
        Template(template, hass).async_render()
    assert (
        TemplateEvaluator(TemplateParser({}), Budget()).value(template, {}, world(await lab.load())) is FAILED
    )
