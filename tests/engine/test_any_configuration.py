"""Whatever Home Assistant's schema accepts is read, and the order of automations does not matter."""

# ruff: noqa: E501  (one case to a line)

from copy import deepcopy
from dataclasses import replace
from random import Random

from homeassistant.components.automation.config import PLATFORM_SCHEMA
from homeassistant.helpers.trigger import async_validate_trigger_config
import probatio
import pytest

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.domains.actions import ACTIONS
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine
from custom_components.automationscheck.render.renderer import Renderer

ENTITIES = [
    "light.a", "switch.b", "input_boolean.c", "input_select.d", "sensor.e", "group.f", "timer.g", "counter.h",
    "cover.i", "climate.j", "automation.r0", "script.s0", "scene.k", "sun.sun", "person.l",
]  # fmt: skip
TERMS = [
    "trigger.id", "trigger.entity_id", "trigger.to_state.state", "trigger.from_state", "trigger.event.data.x", "this",
    "trigger.to_state.attributes.x", "trigger.to_state.last_changed", "this.attributes.last_triggered", "now()",
    "now().hour", "states('sensor.e')", "states('input_select.d')", "states.light", "states.light.a", "v", "w",
    "is_state('light.a', 'on')", "state_attr('group.f', 'entity_id')", "repeat.item", "wait.trigger", "0", "2.5",
    "1e999", "'on'", "'light.a'", "''", "none", "true", "[]", "[1, v]", "{'entity_id': v}", "timedelta(seconds=1)",
]  # fmt: skip
SHAPES = [
    "{} == {}", "{} > {}", "{} in {}", "({} and {})", "({} or {})", "not {}", "({} + {})", "({} - {})", "({} * {})",
    "({} / {})", "({} % {})", "({} ~ {})", "({})[{}]", "({})[:{}]", "({}).x", "({}).get('x')", "({}).split({})",
    "({}) | int({})", "({}) | float", "({}) | round", "({}) | default({}, true)", "({}) | lower", "({}) | list",
    "({}) | first", "({}) | length", "({}) | map('int') | sum", "({}) | from_json", "({}) is none", "({}) is defined",
    "({} if {} else {})", "iif({}, {})", "states({})", "is_state({}, {})", "as_timestamp({})", "-({})", "max({}, {})",
]  # fmt: skip
FIELDS = ["brightness", "brightness_pct", "brightness_step", "position", "option", "value", "temperature", "entities",
          "entity_id", "variables", "topic", "payload", "skip_condition", "percentage", "v"]  # fmt: skip


class Generator(Random):
    def pick(self, *alternatives):
        return self.choice(alternatives)

    def some(self, make, *args):
        """A list, or the bare value that stands for a list of one."""
        return make(*args) if self.random() < 0.3 else [make(*args) for _ in range(self.randrange(4))]

    def entity(self):
        return self.choice(ENTITIES)

    def expression(self, depth=2):
        if not depth or self.random() < 0.25:
            return self.choice(TERMS)
        return self.choice(SHAPES).format(*(f"({self.expression(depth - 1)})" for _ in range(3)))

    def template(self):
        one, two = self.expression(), self.expression()
        return self.pick(
            f"{{{{ {one} }}}}",
            f"light.{{{{ {one} }}}}",
            f"{{% set v = {one} %}}{{% if v %}}{{{{ {two} }}}}{{% endif %}}",
            f"{{% for w in {one} %}}{{{{ {two} }}}}{{% endfor %}}",
        )

    def value(self):
        return self.pick(
            "on", "off", "Day", 0, 7, 2.5, True, None, "", [], ["on", 1], {"light.a": "on"}, self.template()
        )

    def duration(self):
        return self.pick(0, 5, "00:01", {"minutes": 1}, {"seconds": self.template()}, self.template())

    def options(self, **table):
        return {key.rstrip("_"): value for key, value in table.items() if self.random() < 0.4}

    def bounds(self):
        return {self.pick("above", "below"): self.pick(1, "2", "sensor.e")} | self.options(
            attribute="x", value_template=self.template()
        )

    def trigger(self):
        kind, body = self.pick(
            ("state", {"entity_id": self.some(self.entity)} | self.options(to=self.value(), for_=self.duration())),
            ("state", {"entity_id": self.entity()} | self.options(not_from="on", attribute="x", to=["on", "off"])),
            ("numeric_state", {"entity_id": self.entity()} | self.bounds()),
            ("template", {"value_template": self.template()}),
            ("event", {"event_type": self.pick("e", "state_changed", ["e", "call_service"])} | self.options(event_data={"x": self.value()})),
            ("time", {"at": self.pick("07:00", "sensor.e", ["1:02:03"], {"entity_id": "sensor.e", "offset": -5})}),
            ("time_pattern", {self.pick("hours", "minutes", "seconds"): self.pick("/5", "*", 3, "07")}),
            ("homeassistant", {"event": "start"}),
        )  # fmt: skip
        common = self.options(id=self.pick("a", "1"), variables={"w": self.value()})
        return {self.pick("trigger", "platform"): kind} | body | common | self.enabled()

    def enabled(self):
        return {"enabled": self.pick(False, "yes", self.template())} if self.random() < 0.1 else {}

    def condition(self, depth=2):
        if depth and self.random() < 0.25:
            kind, inner = self.pick("and", "or", "not"), self.some(self.condition, depth - 1)
            return self.pick({kind: inner}, {"condition": kind, "conditions": inner})
        return self.enabled() | self.pick(
            {"condition": "state", "entity_id": self.some(self.entity), "state": self.pick("on", ["Day", "input_select.d"])} | self.options(for_=self.duration(), match="any"),
            {"condition": "numeric_state", "entity_id": self.entity()} | self.bounds(),
            {"condition": "template", "value_template": self.template()},
            {"condition": "time", "after": self.pick("22:00", "sensor.e")} | self.options(before=self.pick("00:00", "time.m"), weekday="mon"),
            {"condition": "trigger", "id": self.pick("a", 0, ["1", "b"])},
            {"condition": "zone", "entity_id": "person.l", "zone": "zone.home"},
            {"condition": "sun", "after": "sunset"} | self.options(before="sunrise", after_offset="-01:00"),
        )  # fmt: skip

    def call(self):
        entity_id = self.entity()
        domain = entity_id.partition(".")[0]
        own = f"{domain}.{self.choice(list(ACTIONS.get(domain, ['turn_on'])))}"
        other = self.pick(
            "homeassistant.toggle",
            "script.s1",
            "automation.trigger",
            "scene.apply",
            "mqtt.publish",
            self.template(),
        )
        data = {self.choice(FIELDS): self.value() for _ in range(self.randrange(3))}
        target = self.pick(
            {"entity_id": self.template()}, {"area_id": "hall"}, {"entity_id": "all"}, self.template()
        )
        return {
            self.pick("action", "service"): self.pick(own, own, other),
            "target": self.pick({"entity_id": entity_id}, {"entity_id": entity_id}, target),
            "data": self.pick(data, data, self.template()),
        }

    def step(self, depth=2):
        if not depth or self.random() < 0.6:
            others = self.pick(
                {"delay": self.duration()}, {"wait_template": self.template()}, {"stop": "x"}, {"scene": "scene.k"},
                {"wait_for_trigger": self.some(self.trigger)}, {"variables": {"v": self.value()}}, self.condition(),
                {"event": "e", "event_data": {"x": self.value()}}, {"set_conversation_response": "x"},
            )  # fmt: skip
            return (self.call() if self.random() < 0.6 else others) | self.enabled()
        body, test = self.some(self.step, depth - 1), self.some(self.condition)
        loop = self.pick(
            {"count": self.pick(2, 9, self.template())},
            {"while": test},
            {"until": test},
            {"for_each": self.pick([1, "light.a"], self.template())},
        )
        return self.pick(
            {"if": test, "then": body} | self.options(else_=self.some(self.step, 0)),
            {"choose": [{"conditions": test, "sequence": body}]} | self.options(default=self.step(0)),
            {"repeat": loop | {"sequence": body}},
            {"parallel": body},
            {"sequence": body},
        )

    def automation(self):
        return {
            self.pick("trigger", "triggers"): self.some(self.trigger),
            self.pick("action", "actions"): self.some(self.step),
            "mode": self.pick("single", "restart", "queued", "parallel"),
        } | self.options(conditions=self.some(self.condition), variables={"v": self.value()})


async def accepted(hass, generator, count):
    found = []
    while len(found) < count:
        config = generator.automation()
        try:
            await async_validate_trigger_config(hass, PLATFORM_SCHEMA(deepcopy(config))["triggers"])
        except probatio.Invalid:
            continue
        found.append(config)
    return found


def told(home, report):
    return [each.as_dict() for each in Renderer(home, "de").report(report).findings]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")  # from compiling the nonsense templates
@pytest.mark.parametrize("seed", [*range(6), 20, 36, 64, 161])
async def test_it_is_read_in_any_order(hass, seed):
    generator = Generator(seed)
    configs = await accepted(hass, generator, 22)
    bodies = [{"sequence": config.get("action", config.get("actions"))} for config in configs[20:]]
    home = Home(
        tuple(Routine(f"automation.r{n}", f"R{n}", f"r{n}", config) for n, config in enumerate(configs[:20])),
        tuple(Routine(f"script.s{n}", f"S{n}", f"s{n}", body) for n, body in enumerate(bodies)),
        scenes={"scene.k": {"light.a": {"state": "on", "brightness": 5}}},
        entities={
            "input_select.d": Entity(options=("Day", "2")),
            "group.f": Entity(members=("light.a", "switch.b")),
        },
        targets={("area_id", "hall"): frozenset({"light.a", "cover.i"})},
    )
    report = check(home)
    assert report.skipped == ()
    shuffled = replace(
        home, automations=tuple(generator.sample(home.automations, 20)), scripts=home.scripts[::-1]
    )
    assert told(shuffled, check(shuffled)) == told(home, report)


def shuffled_lists(generator, config, key=None):
    """The same configuration with every list in another order, where its order means nothing."""
    if isinstance(config, dict):
        return {name: shuffled_lists(generator, value, name) for name, value in config.items()}
    if not isinstance(config, list):
        return config
    items = [shuffled_lists(generator, item) for item in config]
    return generator.sample(items, len(items)) if key in UNORDERED else items


UNORDERED = {"conditions", "if", "and", "or", "not", "weekday", "entity_id", "to", "from", "state", "at"}


def outline(report):
    return sorted(
        (
            f.type,
            f.severity,
            f.subject,
            sorted(each.name for each in f.routines),
            f.details.get("entities", []),
        )
        for f in report.findings
    )


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(100, 130))
async def test_ids_and_the_order_within_lists_make_no_difference(hass, seed):
    generator = Generator(seed)
    configs = await accepted(hass, generator, 14)

    def home():
        ids = generator.sample(range(100, 999), len(configs))
        routines = [
            Routine(f"automation.r{n}", f"R{n}", str(ids[n]), shuffled_lists(generator, config))
            for n, config in enumerate(configs)
        ]
        entities = {"input_select.d": Entity(options=("Day", "2"))}
        return Home(tuple(generator.sample(routines, len(routines))), entities=entities)

    reports = [check(home()), check(home())]
    # A search for loops that runs out of budget gets as far as its order takes it.
    reasons = {each.reason.key for report in reports for each in report.partly_checked}
    unsure = ("loop", "self_trigger") if "limit_situations" in reasons else ()
    first, second = ([each for each in outline(report) if each[0] not in unsure] for report in reports)
    assert first == second
