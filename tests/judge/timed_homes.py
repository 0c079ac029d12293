"""Seeded homes with delays, `for:`, timers and run modes. Any pattern may or may not make a fault."""

from random import Random
from typing import Any

from tests.engine.build import do, event, fired, if_, number, off, on, state, when

Config = dict[str, Any]
ON_OFF = ["off", "on"]
SENSORS = ("binary_sensor.hall", "binary_sensor.stairs", "binary_sensor.door", "binary_sensor.window")
OUTPUTS = ("light.lamp", "switch.fan")
FLAGS = ("input_boolean.guests", "input_boolean.busy")
TIMERS = ("timer.short", "timer.long")
DAMP = "sensor.damp"
BY_HAND = "{{ trigger.to_state.context.parent_id is none and trigger.to_state.context.user_id is none }}"


class Home:
    def __init__(self, seed: int) -> None:
        self.rng, self.automations, self.scripts = Random(seed), [], {}

    def add(self, triggers, *actions, only_if=None, modes=("single", "restart", "queued")) -> str:
        name = f"rule_{len(self.automations)}"
        conditions = self.maybe_condition() if only_if is None else only_if
        self.automations.append(
            {"id": name, "alias": name, "initial_state": False, "mode": self.rng.choice(modes)}
            | {"triggers": triggers, "conditions": conditions, "actions": list(actions)}
        )
        return f"automation.{name}"

    def maybe_condition(self) -> list[Config]:
        rng = self.rng
        tests = [
            state(rng.choice(SENSORS + FLAGS + OUTPUTS), rng.choice(ON_OFF)),
            state("input_select.mode", rng.choice(["day", "night"])),
            number(DAMP, **{rng.choice(["above", "below"]): 70}),
            {"condition": "time", "after": "06:00:00", "before": rng.choice(["12:00:00", "23:00:00"])},
        ]
        return rng.sample(tests, rng.choice([0, 0, 0, 1, 1, 2]))

    def seconds(self) -> int:
        return self.rng.choice([1, 5, 20, 45, 120, 180, 600, 3600])

    def lasting(self) -> Config:
        return {"for": self.seconds()} if self.rng.random() < 0.5 else {}

    def cause(self) -> Config:
        rng = self.rng
        clock = {"trigger": "time", "at": rng.choice(["07:00:00", "07:10:00", "19:00:00"])}
        sensor = when(rng.choice(SENSORS), "on", **(self.lasting() if rng.random() < 0.3 else {}))
        return rng.choice([sensor, sensor, sensor, event("button"), clock])

    def delayed_hold(self) -> None:
        output = self.rng.choice(OUTPUTS)
        self.add(self.cause(), on(output), {"delay": self.seconds()}, *self.maybe_condition(), off(output))

    def waiting_hold(self) -> None:
        rng = self.rng
        output, sensor = rng.choice(OUTPUTS), rng.choice(SENSORS)
        waits = [
            {"wait_for_trigger": when(sensor, "off", **self.lasting())},
            {"wait_template": f"{{{{ is_state('{sensor}', 'off') }}}}"},
        ]
        wait = rng.choice(waits) | ({"timeout": self.seconds()} if rng.random() < 0.3 else {})
        after = [{"delay": self.seconds()}] if rng.random() < 0.4 else []
        self.add(when(sensor, "on"), on(output), wait, *after, *self.maybe_condition(), off(output))

    def paired_hold(self) -> None:
        rng = self.rng
        output, sensors = rng.choice(OUTPUTS), rng.sample(SENSORS, rng.choice([1, 1, 2]))
        rises, clears = when(sensors, "on"), when(sensors, "off", **self.lasting())
        if rng.random() < 0.25:
            damp = {"trigger": "numeric_state", "entity_id": DAMP}
            rises, clears = damp | {"above": 75}, damp | {"below": 60} | self.lasting()
        if rng.random() < 0.5:
            self.add([rises | {"id": "up"}, clears], if_(fired("up"), on(output), else_=[off(output)]))
        else:
            self.add(rises, on(output))
            self.add(clears, *([{"delay": self.seconds()}] if rng.random() < 0.3 else []), off(output))

    def timed_hold(self) -> None:
        rng = self.rng
        output, timer = rng.choice(OUTPUTS), rng.choice(TIMERS)
        data = {"duration": self.seconds()} if rng.random() < 0.4 else {}
        self.add(self.cause(), on(output), do(timer, "start", **data))
        self.add(rng.choice([event("timer.finished", entity_id=timer), when(timer, "idle")]), off(output))

    def shared_script(self) -> None:
        rng, name = self.rng, f"fade_{len(self.scripts)}"
        step = {"action": "homeassistant.turn_on", "target": {"entity_id": "{{ which }}"}}
        steps = rng.choice([[{"delay": self.seconds()}, step], [step, {"delay": self.seconds()}], [step]])
        self.scripts[name] = {
            "mode": rng.choice(["single", "single", "queued", "parallel"]),
            "sequence": steps,
        }

        def call() -> Config:
            given = {"which": rng.choice(OUTPUTS)}
            direct = {"action": f"script.{name}", "data": given}
            return rng.choice([direct, on(f"script.{name}", variables=given)])

        if rng.random() < 0.4:
            self.add(self.cause(), call(), call())
        else:
            cause = self.cause()
            self.add(cause, call())
            self.add(rng.choice([cause, cause, self.cause()]), call())

    def two_jobs(self) -> None:
        rng = self.rng
        sensor, flag, (one, other) = rng.choice(SENSORS), rng.choice(FLAGS), rng.sample(OUTPUTS, 2)
        delay, clears = {"delay": self.seconds()}, {"wait_for_trigger": when(sensor, "off", **self.lasting())}
        first, steps, second = rng.choice(
            [
                (
                    self.cause(),
                    [on(flag), *([delay] if rng.random() < 0.5 else []), on(one)],
                    when(flag, "on"),
                ),
                (
                    self.cause(),
                    [on(one), delay, *([off(one)] if rng.random() < 0.7 else [])],
                    when(one, "on"),
                ),
                (when(sensor, "on"), [on(one), clears], when(sensor, "off", **self.lasting())),
                (when(sensor, "on"), [delay, on(one)], when(sensor, "on", **self.lasting())),
                (self.cause(), [delay, on(one)], self.cause()),
            ]
        )
        work = if_(fired("first"), *steps, else_=[rng.choice([on, off])(other)])
        self.add([first | {"id": "first"}, second], work, modes=("single", "single", "queued"))

    def guarded_watcher(self) -> None:
        rng = self.rng
        output, flag = rng.choice(OUTPUTS), rng.choice(FLAGS)
        note = {"event": "noted"}
        answered = [{"wait_template": f"{{{{ is_state('{output}', 'on') }}}}"}, {"delay": 2}]
        between = [on(output), *([rng.choice(answered)] if rng.random() < 0.3 else [])]
        if (way := rng.random()) < 0.35:
            watcher = self.add(when(output, "on"), note)
            self.add(self.cause(), off(watcher), *between, on(watcher))
        elif way < 0.7:
            self.add(when(output, "on"), note, only_if=[state(flag, "off"), *self.maybe_condition()])
            first = [{"delay": 30}] if way > 0.6 else []
            self.add(self.cause(), *first, on(flag), *between, off(flag))
        else:
            self.add(when(output, "on"), note, only_if=[BY_HAND, *self.maybe_condition()])
            self.add(self.cause(), on(output))

    def countdown(self) -> None:
        rng = self.rng
        sensor, steps = rng.choice(SENSORS), [{"delay": self.seconds()}, off(rng.choice(OUTPUTS))]
        triggers = rng.choice(
            [when(sensor, ON_OFF), [when(sensor, "on"), when(sensor, "off", **self.lasting())]]
        )
        if rng.random() < 0.7:
            self.add(triggers, *steps, only_if=[state(sensor, "on")], modes=("restart",))
        else:
            self.add(triggers, state(sensor, "on"), *steps, modes=("restart",))


def generate(seed: int) -> Config:
    home = Home(seed)
    holds = [home.delayed_hold, home.waiting_hold, home.paired_hold, home.timed_hold]
    others = [home.shared_script, home.two_jobs, home.guarded_watcher, home.countdown]
    for pattern in [*home.rng.choices(holds, k=home.rng.choice([1, 2, 3])), *home.rng.sample(others, 2)]:
        pattern()
    entities = dict.fromkeys(SENSORS + OUTPUTS, ON_OFF) | {DAMP: [50, 65, 72, 85]}
    config = {
        "input_boolean": {flag.partition(".")[2]: {} for flag in FLAGS},
        "input_select": {"mode": {"options": ["day", "night"]}},
        "timer": {"short": {"duration": 90}, "long": {"duration": 1200}},
        "script": home.scripts,
        "automation": home.automations,
    }
    return {"entities": {name: {"states": states} for name, states in entities.items()}, "config": config}
