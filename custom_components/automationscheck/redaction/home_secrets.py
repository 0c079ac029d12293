"""Finds the secrets of a home's automations and scripts, and makes the redactor for any of them."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
import re
from typing import Any
from weakref import WeakKeyDictionary

from homeassistant.util import slugify

from ..engine.config.jinja import is_template
from ..engine.config.walk import strings
from ..engine.model.findings import Finding
from ..engine.model.home import Home, Routine, Source
from .codes import codes_in, may_lead_to_a_code
from .patterns import HIDDEN, LabelledSecrets, literals
from .redactor import Redactor

type FindOrigins = Callable[[Any], LabelledSecrets]
"""A function that returns the values in a configuration that came from `!secret` or `!env_var`."""


class SecretCache:
    """Keeps the secrets that were found in each routine. A value stays secret if the files change later."""

    def __init__(self) -> None:
        self.revision = 0
        """A number that is raised when the files change so that routines have to be searched again."""
        self._found: WeakKeyDictionary[Source, tuple[int, LabelledSecrets]] = WeakKeyDictionary()

    def get(self, routine: Source, search: Callable[[Source], LabelledSecrets]) -> LabelledSecrets:
        """Return a routine's secrets, and search it first unless that was done at this revision."""
        revision, secrets = self._found.get(routine, (None, []))
        if revision != self.revision:
            secrets = secrets + [each for each in search(routine) if each not in secrets]
            self._found[routine] = self.revision, secrets
        return secrets


class HomeSecrets:
    """Finds a home's secrets and builds redactors for them. Its methods block, but the redactors do not."""

    def __init__(self, home: Home, scenes: Any, origins: FindOrigins, cache: SecretCache | None) -> None:
        self._home, self._scenes, self._origins = home, scenes, origins
        self._cache = cache or SecretCache()
        self.revision = self._cache.revision
        self._may_lead_to_a_code = lru_cache(partial(may_lead_to_a_code, home=home))

    def redactor(
        self, routines: Iterable[Source], finding: Finding | None = None, *, of_runs: bool = False
    ) -> Redactor:
        """Return the redactor for texts about these routines, their runs or a finding in them."""
        routines = list(routines)
        secrets = [*(secret for routine in routines for secret in self._of_routine(routine)), *self.of_scenes]
        configs = [routine.config for routine in routines]
        if secrets and finding and "suggestion" in finding.details:
            # Such a finding quotes pieces of templates, and what is nearly a secret gives it away.
            secrets += _parts_of_templates(secrets)
            subject, near = finding.subject, finding.details["suggestion"]
            if near and Redactor(secrets, configs, self._home).text(subject, "entity") != subject:
                secrets.append((near, HIDDEN))
        # A run may have been handed a secret by any other, as a variable or in an event.
        others = self._of_the_home if of_runs or (finding and finding.observed) else None
        return Redactor(secrets, configs, self._home, others=others)

    def redactor_for_config(self, config: Any, name: str, entity_id: str | None) -> Redactor:
        """Return the redactor for texts about an automation or script that was not loaded."""
        secrets = self._origins(config) + codes_in(config, self._home)
        return Redactor(_with_entity_id(secrets, name, entity_id), [config], self._home)

    @cached_property
    def of_scenes(self) -> LabelledSecrets:
        """The secrets in the home's scenes. Any finding can quote what a scene sets."""
        return self._origins(self._scenes)

    def _of_routine(self, routine: Source) -> LabelledSecrets:
        return self._cache.get(routine, self._search)

    def _search(self, routine: Source) -> LabelledSecrets:
        inputs = routine.inputs if isinstance(routine, Routine) else None
        given = codes_in(dict(inputs.given), self._home) if inputs else []
        searched_for_tags = searched_for_codes = routine.config
        # A large blueprint is slow to search, and seldom has a secret of its own.
        if inputs and inputs.instance:
            searched_for_tags = inputs.instance
            if not any(map(self._may_lead_to_a_code, (inputs.texts, frozenset(strings(inputs.instance))))):
                searched_for_codes = inputs.instance
        secrets = self._origins(searched_for_tags) + codes_in(searched_for_codes, self._home) + given
        return _with_entity_id(secrets, routine.name, routine.entity_id)

    @cached_property
    def _of_the_home(self) -> Redactor:
        routines = (*self._home.automations, *self._home.scripts)
        return Redactor([each for routine in routines for each in self._of_routine(routine)])


def _with_entity_id(secrets: LabelledSecrets, name: str, entity_id: str | None) -> LabelledSecrets:
    """Add a routine's entity id to the secrets if Home Assistant made it from a secret alias."""
    label = next((label for value, label in secrets if str(value) == name), None)
    return [*secrets, (entity_id, label)] if label and slugify(name) in (entity_id or "") else secrets


def _parts_of_templates(secrets: LabelledSecrets) -> LabelledSecrets:
    """Return the names and constants in each secret that is a template."""
    return [
        (part, label)
        for value, label in secrets
        if is_template(value)
        for part in (*literals(value), *re.findall(r"\w+", value))
    ]
