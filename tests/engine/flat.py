"""A small home in which all that exists is known, and in which an automation can really be run."""

from copy import deepcopy
import json
import logging
from pathlib import Path

from homeassistant.components.climate import ClimateEntity, ClimateEntityFeature, HVACMode
from homeassistant.components.media_player import MediaPlayerEntity, MediaPlayerEntityFeature
from homeassistant.core import SupportsResponse, callback
from homeassistant.helpers import (
    area_registry,
    device_registry,
    entity_registry,
    floor_registry,
    label_registry,
)
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_mock_service

from ..judge.wire import Wire
from .build import NOTIFY
from .lab import verdict_of

DOOR = {"trigger": "state", "entity_id": "binary_sensor.door", "to": "on"}
# Cases that share a home meet by chance.
_BETWEEN = ("chained_conflict", "conflict", "loop", "race", "stale_after_delay")
_DEVICES = {
    "light.hall": ["on"],
    "light.desk": ["off"],
    "switch.pump": ["off"],
    "cover.blind": ["closed"],
    "select.program": ["eco", "quick"],
}
_STATES = {
    "binary_sensor.door": ("off", {"friendly_name": "Door"}),
    "binary_sensor.motion": ("off", {}),
    "sensor.heat": ("21.5", {"unit_of_measurement": "°C", "state_class": "measurement"}),
    "sensor.battery": ("80", {"unit_of_measurement": "%", "device_class": "battery"}),
    "sensor.alarm": ("2030-01-01T06:00:00+00:00", {"device_class": "timestamp"}),
    "sensor.prices": ("ok", {"today": [1, 2, 3], "raw": [{"start": "06:00", "value": 2}]}),
    "person.ann": ("home", {}),
    "sun.sun": ("above_horizon", {"elevation": 12.0, "next_rising": "2030-01-01T06:00:00+00:00"}),
    "weather.home": ("sunny", {"temperature": 9}),
    "event.remote": ("unknown", {"event_types": ["single", "double"], "event_type": None}),
    "event.dimmer": ("unknown", {"event_types": ["initial_press", "short_release"], "event_type": None}),
}
_HELPERS = parse_yaml("""
input_boolean: {guest: }
input_button: {bell: }
input_number: {level: {min: 0, max: 100, initial: 20}}
input_select: {mode: {options: [Home, Away, Night]}, minutes: {options: ["5", "10"]}}
input_text: {note: {initial: "a,b"}}
input_datetime: {wake: {has_time: true, initial: "07:00:00"}}
counter: {visits: }
timer: {egg: }
persistent_notification: {}
""")
_MACROS = "{% macro greet(name) %}Hi {{ name }}{% endmacro %}{% set rooms = ['hall'] %}"


class _Radiator(ClimateEntity):
    entity_id = "climate.room"
    _attr_temperature_unit, _attr_target_temperature = "°C", 20
    _attr_hvac_mode, _attr_hvac_modes = HVACMode.HEAT, (HVACMode.OFF, HVACMode.HEAT)
    _attr_supported_features = ClimateEntityFeature.TARGET_TEMPERATURE

    async def async_set_temperature(self, **_):
        pass

    async def async_set_hvac_mode(self, hvac_mode):
        pass


class _Speaker(MediaPlayerEntity):
    entity_id = "media_player.radio"
    _attr_state, _attr_volume_level = "playing", 0.3
    _attr_supported_features = (
        MediaPlayerEntityFeature.PLAY_MEDIA
        | MediaPlayerEntityFeature.VOLUME_SET
        | MediaPlayerEntityFeature.GROUPING
    )

    async def async_join_players(self, group_members):
        pass

    async def async_set_volume_level(self, volume):
        pass

    async def async_play_media(self, media_type, media_id, **_):
        pass


class Flat:
    def __init__(self, lab, caplog):
        self.lab, self.hass, self.caplog = lab, lab.hass, caplog
        lab.complete = True

    async def furnish(self):
        hass, wire = self.hass, Wire()
        self.write("custom_templates/tools.jinja", _MACROS)
        for domain in ("homeassistant", "climate", "media_player"):
            assert await async_setup_component(hass, domain, {})
        await hass.services.async_call("homeassistant", "reload_custom_templates", blocking=True)
        for entity_id, states in _DEVICES.items():
            domain, name = entity_id.split(".")
            entity_registry.async_get(hass).async_get_or_create(
                domain, "test", name, suggested_object_id=name
            )
            await wire.connect(hass, entity_id, states)
        for thing in (_Radiator(), _Speaker()):
            await hass.data[thing.entity_id.split(".")[0]].async_add_entities([thing])
        for entity_id, (state, attributes) in _STATES.items():
            hass.states.async_set(entity_id, state, attributes)
        owner = MockConfigEntry(domain="test")
        owner.add_to_hass(hass)
        device = device_registry.async_get(hass).async_get_or_create(
            config_entry_id=owner.entry_id, identifiers={("test", "lamp")}
        )
        floor = floor_registry.async_get(hass).async_create("Ground", aliases={"Downstairs"})
        hall = area_registry.async_get(hass).async_create(
            "Hall", aliases={"Entrance"}, floor_id=floor.floor_id
        )
        lamp = entity_registry.async_get(hass).async_update_entity(
            "light.hall",
            name="hall",
            device_id=device.id,
            area_id=hall.id,
            labels={label_registry.async_get(hass).async_create("Cosy").label_id},
        )
        self._ids = {"DEVICE": device.id, "ENTRY": lamp.id}
        self.sent = async_mock_service(hass, "notify", "phone")
        forecast = {"weather.home": {"forecast": [{"temperature": 9, "condition": "rainy"}]}}
        hass.services.async_register(
            "weather", "get_forecasts", callback(lambda _: forecast), supports_response=SupportsResponse.ONLY
        )

    def write(self, name, content):
        path = Path(self.hass.config.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")

    async def judge(self, cases):
        """The verdict on each case by its name. They share one home, which is much faster than one each.

        A case is a list of steps or an automation, which the door starts unless it has triggers of its own.
        Under `home` it has any other configuration, and under `files` blueprints.
        DEVICE and ENTRY stand for the registry ids of `light.hall`.
        """
        text = json.dumps(cases).replace("DEVICE", self._ids["DEVICE"]).replace("ENTRY", self._ids["ENTRY"])
        config, automations, self.owners = deepcopy(_HELPERS), [], {}
        for number, (name, case) in enumerate(json.loads(text).items()):
            own = {"actions": case} if isinstance(case, list) else case
            for path, content in own.pop("files", {}).items():
                self.write(f"blueprints/{path}", content)
            home = own.pop("home", {})
            self.owners |= {f"script.{each}": name for each in home.get("script", ())}
            self.owners[f"automation.case_{number}"] = name
            for domain, more in home.items():
                config[domain] = config.get(domain, type(more)())
                (config[domain].extend if isinstance(more, list) else config[domain].update)(more)
            usual = {} if "use_blueprint" in own else {"triggers": [DOOR], "actions": [NOTIFY]}
            automations.append({"id": str(number), "alias": f"Case {number}"} | usual | own)
        findings = await self.lab.check(*automations, *config.pop("automation", ()), **config)
        found, self.told = {name: [] for name in cases}, dict.fromkeys(cases, "")
        for finding, told in zip(findings, self.lab.told, strict=True):
            names = {self.owners.get(routine.entity_id) for routine in finding.routines} - {None}
            for name in names if finding.type not in _BETWEEN else ():
                found[name].append(finding)
                self.told[name] += told.as_dict()["message"]
        return {name: verdict_of(each) for name, each in found.items()}

    async def run(self, name):
        """Opens the door for one case: whether it sends its message, and what Home Assistant complains of."""
        (entity_id,) = (each for each, owner in self.owners.items() if owner == name and "case_" in each)
        await self.hass.services.async_call("automation", "turn_on", {"entity_id": entity_id}, blocking=True)
        self.caplog.clear()
        self.sent.clear()
        await self.lab.set("binary_sensor.door", "on")
        for _ in range(5):
            await self.lab.settle()
        records = [each for each in self.caplog.records if each.name.startswith("homeassistant")]
        await self.hass.services.async_call("automation", "turn_off", {"entity_id": entity_id}, blocking=True)
        await self.lab.set("binary_sensor.door", "off")
        return bool(self.sent), [each.getMessage() for each in records if each.levelno >= logging.WARNING]
