"""Patches Home Assistant in the child process. `tests/sandbox` fails when a release moves one of these."""

import asyncio
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Protocol

from homeassistant import config, loader, requirements
from homeassistant.components.blueprint.models import DomainBlueprints
from homeassistant.components.trace.models import ActionTrace
from homeassistant.core import Context, EventBus, ServiceRegistry
from homeassistant.helpers import template, translation, trigger
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.storage import Store
from homeassistant.helpers.trace import TraceElement
from homeassistant.util.json import json_loads
from jinja2 import Environment

from .integrations import ALLOWED


class PatchListener(Protocol):
    """What the patched code tells and asks the play that is under way."""

    is_muted: bool
    """Whether triggers start nothing, as while the scene is being set."""

    def step_began(self) -> None: ...
    def event_fired(self, event_type: str, data: Any, context: Context | None) -> None: ...
    def trace_finished(self, trace: ActionTrace) -> None: ...
    async def async_call(self, real: Callable[..., Any], *given: Any, **named: Any) -> Any: ...


class Patches:
    """Applies the patches once. They last until the process ends."""

    listener: PatchListener
    storage: dict[str, Callable[[], Any]]
    """For each file of `.storage`, a function that returns its data. Nothing is on disk."""

    def __init__(self) -> None:
        self._keep_storage_in_memory()
        self._observe_runs()
        _allow_only_listed_integrations()
        _share_work_between_starts()

    def _keep_storage_in_memory(self) -> None:
        async def load(store: Store[Any]) -> Any:
            return json_loads(json_bytes(self.storage[store.key]())) if store.key in self.storage else None

        async def save(store: Store[Any], data: Any) -> None:
            self.storage[store.key] = lambda: data

        def save_later(store: Store[Any], get_data: Callable[[], Any], *_: Any, **__: Any) -> None:
            self.storage[store.key] = get_data

        _replace(Store, async_load=load, async_save=save, async_delay_save=save_later)
        _replace(DomainBlueprints, async_populate=_nothing)

    def _observe_runs(self) -> None:
        begin, finish = TraceElement.__init__, ActionTrace.finished
        attach, call = trigger.async_initialize_triggers, ServiceRegistry.async_call

        fire_event = EventBus.async_fire_internal

        # A listener would hear an event that another causes only after the calls that follow it.
        def event_fired(bus: EventBus, event_type: Any, data: Any = None, *given: Any, **named: Any) -> None:
            self.listener.event_fired(event_type, data, named.get("context"))
            fire_event(bus, event_type, data, *given, **named)

        def step_began(element: TraceElement, *given: Any) -> None:
            self.listener.step_began()
            begin(element, *given)

        def finished(trace: ActionTrace) -> None:
            finish(trace)
            self.listener.trace_finished(trace)

        async def attach_muted(hass: Any, triggers: Any, action: Any, *given: Any, **named: Any) -> Any:
            async def fire(variables: dict[str, Any], context: Context | None = None) -> Any:
                return None if self.listener.is_muted else await action(variables, context)

            return await attach(hass, triggers, fire, *given, **named)

        def observed_call(services: ServiceRegistry, *given: Any, **named: Any) -> Any:
            return self.listener.async_call(partial(call, services), *given, **named)

        _replace(EventBus, async_fire_internal=event_fired)
        _replace(TraceElement, __init__=step_began)
        _replace(ActionTrace, finished=finished)
        _replace(trigger, async_initialize_triggers=attach_muted)
        _replace(ServiceRegistry, async_call=observed_call)


def run_jobs_inline(loop: asyncio.AbstractEventLoop) -> None:
    """Run the executor's jobs at once, so that no thread races with the clock."""

    def run(_: object, job: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        future = loop.create_future()
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    _replace(loop, run_in_executor=run)


def _allow_only_listed_integrations() -> None:
    resolve = loader.Integration.resolve_from_root

    def resolve_allowed(hass: Any, root: Any, domain: str) -> loader.Integration | None:
        if domain not in ALLOWED or not (integration := resolve(hass, root, domain)):
            return None
        needed = [each for each in integration.manifest.get("dependencies", ()) if each in ALLOWED]
        integration.manifest.update({"dependencies": needed, "after_dependencies": []})
        return loader.Integration(
            hass,
            integration.pkg_path,
            integration.file_path,
            integration.manifest,
            integration._top_level_files,
        )

    _replace(loader.Integration, resolve_from_root=staticmethod(resolve_allowed))
    _replace(requirements, async_get_integration_with_requirements=loader.async_get_integration)


def _share_work_between_starts() -> None:
    """Compile each template once, and only when it is used. The real Home Assistant has validated it."""
    compile_template, ensure_compiled = Environment.compile, template.Template._ensure_compiled
    ensure_valid, compiled = template.Template.ensure_valid, dict[tuple[str, bool], Any]()

    def compile_once(environment: Any, source: Any, *given: Any) -> Any:
        if given:
            return compile_template(environment, source, *given)
        if (key := (source, environment.limited)) not in compiled:
            compiled[key] = compile_template(environment, source)
        return compiled[key]

    def compile_now(self: template.Template, *given: Any, **named: Any) -> Any:
        ensure_valid(self)
        return ensure_compiled(self, *given, **named)

    _replace(Environment, compile=compile_once)
    _replace(template.Template, ensure_valid=lambda _: None, _ensure_compiled=compile_now)
    _replace(config, async_drop_config_annotations=lambda validated, _: validated.config)  # There are none.
    _replace(translation, load_json=cache(vars(translation)["load_json"]))


async def _nothing(*_: Any) -> None:
    pass


def _replace(owner: object, **attributes: Any) -> None:
    for name, value in attributes.items():
        getattr(owner, name)  # Fail if a release has removed it.
        setattr(owner, name, value)
