import pytest

from .lab import Lab


@pytest.fixture
async def lab(hass):
    lab = Lab(hass)
    yield lab
    await lab.close()
