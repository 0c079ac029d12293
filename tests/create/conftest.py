from homeassistant.setup import async_setup_component
import pytest

from custom_components.automationscheck.ha_client import HomeAssistantClient


@pytest.fixture
async def editor(house, hass, hass_client):
    """An administrator's HTTP client for the real server, with the editor's API and the integration."""
    for domain in ("api", "config"):
        assert await async_setup_component(hass, domain, {})
    await house.install()
    return await hass_client()


@pytest.fixture
def url(editor):
    return str(editor.make_url("/"))


@pytest.fixture
async def client(url, hass_access_token):
    async with HomeAssistantClient(url, hass_access_token) as client:
        yield client


@pytest.fixture
async def plain_client(house, hass, hass_client, hass_access_token):
    """A client for a Home Assistant without the integration, which saves through the editor's API."""
    for domain in ("api", "config"):
        assert await async_setup_component(hass, domain, {})
    async with HomeAssistantClient(str((await hass_client()).make_url("/")), hass_access_token) as client:
        yield client


@pytest.fixture(params=["client", "action"])
def create(request, client, house):
    """Both ways in, which must behave alike."""

    async def by_action(automation, automation_id=None, force_new=True):
        return await house.ask(
            "create_automation", automation=automation, automation_id=automation_id, force_new=force_new
        )

    return client.create_automation if request.param == "client" else by_action
