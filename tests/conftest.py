"""Fixtures for tests on a real Home Assistant. None is used unless a test asks for it."""

import pytest

from .house import House


@pytest.fixture
def hass_config_dir(tmp_path_factory):
    """An empty folder: the plugin's own has a `custom_components` that would hide ours."""
    return str(tmp_path_factory.mktemp("config"))


@pytest.fixture
async def house(hass, enable_custom_integrations):
    house = House(hass)
    await house.build()
    return house


@pytest.fixture(autouse=True)
def patient_dialogs(monkeypatch):
    """What a repair's dialog offers at first must not depend on the speed of the machine."""
    monkeypatch.setattr("custom_components.automationscheck.repairs._PATIENCE", None)
