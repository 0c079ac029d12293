"""Deletes the repairs that validating a draft raises in other domains.

The schema of a trigger raises one for `behavior: any`, and Home Assistant has no public way to validate
without that. Left there, it would tell the user to fix an automation that does not exist.
`tests/create/test_stray_repairs.py` fails when a release no longer needs this.
"""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir


@contextmanager
def no_new_repairs(hass: HomeAssistant) -> Iterator[None]:
    """Delete, when the block ends, the repairs that the current task created inside it."""
    task = asyncio.current_task()
    raised: list[tuple[str, str]] = []

    @callback
    def ours(data: Mapping[str, Any]) -> bool:
        return data["action"] == "create" and asyncio.current_task() is task

    @callback
    def note(event: Event[ir.EventIssueRegistryUpdatedData]) -> None:
        raised.append((event.data["domain"], event.data["issue_id"]))

    stop = hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, note, ours)
    try:
        yield
    finally:
        stop()
        for domain, issue_id in raised:
            ir.async_delete_issue(hass, domain, issue_id)
