"""Checks the faulty and fixed examples of docs/checks.md without pytest, whose plugin pins one release."""

from pathlib import Path
import re
from typing import Any

from homeassistant.util.yaml import parse_yaml

from .home import running

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
SECTIONS = {section.partition("\n")[0]: section for section in PAGE.split("\n## ")[1:]}


# The home of the examples that are about what exists. The others name devices that they never set up.
FURNISHED = ("invalid_action", "missed_trigger", "unknown_action", "unknown_entity", "unknown_target")
_ENTITIES = {
    "light.porch": {"states": ["off"], "area": "Front Garden"},
    "binary_sensor.porch": {"states": ["off"]},
}
_MISSING = ("unknown_action", "unknown_entity", "unknown_target")


def example(kind: str, label: str) -> dict[str, Any]:
    """As a whole configuration."""
    config = parse_yaml(re.search(rf"```yaml\n(# {label}.*?)```", SECTIONS[kind], re.DOTALL)[1])
    return {"automation": config} if isinstance(config, list) else config


async def complaint(kind: str, label: str) -> str | None:
    """None if the example gets the finding that it should, and no other."""
    entities = _ENTITIES if kind in FURNISHED else {}
    async with running({"config": example(kind, label), "entities": entities}) as home:
        home.hass.states.async_set("event.remote", "unknown", {"event_types": ["single", "double"]})
        if rejected := home.rejected():
            return f"Home Assistant rejects {rejected}"
        await home.install()
        found = [finding["type"] for finding in await home.alarms()]
    found = [each for each in found if kind in FURNISHED or each not in _MISSING]
    wanted = [kind] if label == "Faulty" else []
    return None if found == wanted else f"expected {wanted}, found {found}"
