"""A small Home Assistant whose automations, scripts and scenes are real files."""

from datetime import timedelta
from pathlib import Path
import re

from homeassistant.config import async_hass_config_yaml
from homeassistant.const import Platform
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import dump, load_yaml
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_time_changed

DOMAIN = "automationscheck"
SENSOR = "sensor.automationscheck_findings"
CONFIGURATION = """\
input_boolean:
  door:
  lamp:
  other:
input_select:
  mode:
    options: [day, night]
scene: !include scenes.yaml
script: !include scripts.yaml
automation: !include automations.yaml
"""


def switches(name, action, *, target="input_boolean.lamp", on="input_boolean.door", **extra):
    """An automation that switches `target` when `on` turns on."""
    return {
        "id": name.lower().replace(" ", "_"),
        "alias": name,
        "triggers": [{"trigger": "state", "entity_id": on, "to": "on"}],
        "actions": [{"action": f"input_boolean.{action}", "target": {"entity_id": target}}],
    } | extra


def fight(number="", **where):
    """Two automations in conflict."""
    where = {"target": f"input_boolean.lamp{number}", "on": f"input_boolean.door{number}"} | where
    return [
        switches(f"Lamp on{number}", "turn_on", **where),
        switches(f"Lamp off{number}", "turn_off", **where),
    ]


def flipper(name="Flipper"):
    """An automation that starts itself for ever, which is an error."""
    return switches(name, "toggle", target="input_boolean.other") | {
        "triggers": [{"trigger": "state", "entity_id": "input_boolean.other"}]
    }


async def supply(hass, content):
    """Make a home whole: each entity that `content` names gets a state, and each action is there."""
    text = content if isinstance(content, str) else dump(content)
    actions = set(re.findall(r"action: ['\"]?(\w+)\.(\w+)", text))
    for domain, name in sorted(actions):
        if domain in Platform:
            assert await async_setup_component(hass, domain, {})
        if domain != "script" and not hass.services.has_service(domain, name) and not name.endswith("_"):
            hass.services.async_register(domain, name, lambda call: None)
    for domain, name in sorted(set(re.findall(r"\b([a-z_]+)\.(\w+)", text)) - actions):
        is_entity = domain in {*Platform, "person", "zone"} - {"scene"} or domain.startswith("input_")
        if is_entity and hass.states.get(f"{domain}.{name}") is None:
            hass.states.async_set(f"{domain}.{name}", "unknown")


class House:
    def __init__(self, hass):
        self.hass = hass
        self.folder = Path(hass.config.config_dir)
        self.entry = None

    async def build(self):
        self.write("configuration.yaml", CONFIGURATION)
        for name, empty in (("automations", []), ("scripts", {}), ("scenes", [])):
            self.write(f"{name}.yaml", empty)
        config = await async_hass_config_yaml(self.hass)
        for domain in ("homeassistant", *config):
            assert await async_setup_component(self.hass, domain, config)
        await self.hass.async_block_till_done()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else dump(content), encoding="utf-8")

    def stored(self):
        return load_yaml(self.folder / "automations.yaml")

    async def load(self, content, domain="automation"):
        self.write(f"{domain}s.yaml", content)
        await self.call(f"{domain}.reload")

    async def load_whole(self, content, domain="automation"):
        await supply(self.hass, content)
        await self.load(content, domain)

    async def install(self, **options):
        self.entry = MockConfigEntry(domain=DOMAIN, title="Automationscheck", options=options)
        self.entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(self.entry.entry_id)
        await self.hass.async_block_till_done()

    async def set_options(self, **options):
        flows = self.hass.config_entries.options
        form = await flows.async_init(self.entry.entry_id)
        await flows.async_configure(form["flow_id"], options)

    async def settle(self, seconds=5):
        """Let that much time pass."""
        await self.hass.async_block_till_done()
        async_fire_time_changed(self.hass, dt_util.utcnow() + timedelta(seconds=seconds))
        await self.hass.async_block_till_done()

    async def call(self, action, /, **data):
        await self.hass.services.async_call(*action.split("."), data, blocking=True)

    async def ask(self, action, /, context=None, **data):
        return await self.hass.services.async_call(
            DOMAIN, action, data, blocking=True, return_response=True, context=context
        )

    @property
    def sensor(self):
        return self.hass.states.get(SENSOR)

    @property
    def repairs(self):
        issues = ir.async_get(self.hass).issues
        return {key: issue for (domain, key), issue in issues.items() if domain == DOMAIN and issue.active}
