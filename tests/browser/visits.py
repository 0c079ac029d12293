"""A browser, and pages that fail their test if the card throws or reaches outside."""

from contextlib import contextmanager
import os

from demo import DESKTOP, Demo, shoot
from playwright.sync_api import expect, sync_playwright
import pytest

# Home Assistant's own card picker asks for these pictures. Nothing leaves the network namespace.
_PICKER_PREVIEWS = "https://demo.home-assistant.io/"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ["CHROMIUM"])


@contextmanager
def _visit(browser, demo, name, **options):
    with browser.new_context(**{"viewport": DESKTOP, "locale": "en-GB", **options}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: "/automationscheck/" in str(error.stack) and faults.append(error))
        expected = (demo.origin, "data:", "blob:", _PICKER_PREVIEWS)
        context.on("request", lambda request: request.url.startswith(expected) or faults.append(request))
        yield page
        shoot(page, f"end-of/{name}")
        assert not faults


@pytest.fixture(scope="module")
def demo(request):
    with Demo(*getattr(request.module, "DEMO_OPTIONS", ())) as demo:
        yield demo


@pytest.fixture(scope="module")
def signed_in(browser, demo):
    with _visit(browser, demo, "sign-in") as page:
        demo.sign_in(page, *demo.login)
        return page.context.storage_state()


@pytest.fixture
def options():
    """Of the browser context; a test can parametrize this."""
    return {}


@pytest.fixture
def page(browser, demo, signed_in, options, request):
    with _visit(browser, demo, request.node.name, **{"storage_state": signed_in, **options}) as page:
        yield page
