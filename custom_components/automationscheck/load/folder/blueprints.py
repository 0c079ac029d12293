"""Fills in blueprints from the configuration's `blueprints` folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotatedyaml import UndefinedSubstitution
from homeassistant import components
from homeassistant.components.blueprint.errors import BlueprintException
from homeassistant.components.blueprint.models import Blueprint, BlueprintInputs
from homeassistant.components.blueprint.schemas import BLUEPRINT_INSTANCE_FIELDS
from homeassistant.helpers import config_validation as cv
import probatio

from ...engine.model.inventory import UsedInputs
from ..blueprint_inputs import inputs_of
from .file_positions import FilePosition, place_of
from .notices import CannotRunError
from .validation import RejectedError
from .yaml_files import YamlReader, refuse_oversized
from .yaml_values import plain


class BlueprintLoader:
    """Reads the blueprints of one domain, each once, and substitutes their inputs."""

    def __init__(self, reader: YamlReader, folder: Path, domain: str, schema: Callable[[Any], Any]) -> None:
        self._reader = reader
        self._folder = folder / "blueprints" / domain
        self._domain = domain
        self._schema = schema
        self._cache: dict[str, Blueprint | RejectedError] = {}

    def fill_in(self, config: dict[str, Any]) -> dict[str, Any]:
        """Return the configuration that a `use_blueprint` instance expands to, or raise `RejectedError`."""
        try:
            instance = dict(config)
            for key in ("trigger", "condition", "action"):
                instance = cv.renamed(key, f"{key}s")(instance)
            instance = BLUEPRINT_INSTANCE_FIELDS(instance)
            name = instance["use_blueprint"]["path"]
            if name not in self._cache:
                self._cache[name] = self._load(name)
            if isinstance(blueprint := self._cache[name], RejectedError):
                raise blueprint
            inputs = BlueprintInputs(blueprint, instance)
            inputs.validate()
            filled = inputs.async_substitute()
        except (probatio.Invalid, BlueprintException, UndefinedSubstitution) as err:
            raise RejectedError.by_home_assistant(err) from err
        refuse_oversized(filled, place_of(config))
        return filled

    def inputs(self, config: dict[str, Any], filled: dict[str, Any]) -> UsedInputs:
        """Return the blueprint inputs of an instance that `fill_in` has already expanded."""
        return inputs_of(self._cache[config["use_blueprint"]["path"]], plain(config), filled)

    def _load(self, name: str) -> Blueprint | RejectedError:
        """Read a blueprint file. Return the blueprint, or the error that says why it cannot be used."""
        path = self._folder / name
        author, _, rest = name.partition("/")
        if author == "homeassistant" and not path.is_file():
            # Home Assistant copies these in at its first start, so repositories often leave them out.
            path = Path(components.__file__).parent / self._domain / "blueprints" / rest
        if not path.is_file():
            problem = f"its blueprint {FilePosition.at(self._folder / name)} is missing"
            return RejectedError(problem, certain=self._reader.has_secrets)
        try:
            content = self._reader.read(path)
            return Blueprint(content, expected_domain=self._domain, path=name, schema=self._schema)
        except CannotRunError as err:
            return RejectedError(f"its blueprint cannot be read: {err.notice.place}: {err}")
        except BlueprintException as err:
            problem = f"its blueprint {FilePosition.at(path)} is invalid: {err}"
            return RejectedError(problem, certain=not self._reader.incomplete)
