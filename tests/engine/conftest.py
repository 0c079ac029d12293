import pytest

from .flat import Flat
from .lab import Lab


@pytest.fixture
async def lab(hass):
    lab = Lab(hass)
    yield lab
    await lab.close()


@pytest.fixture
async def flat(lab, caplog):
    flat = Flat(lab, caplog)
    await flat.furnish()
    return flat
