"""Patches the YAML loader and templates for the command line. `tests/cli/test_yaml_hooks.py` guards each."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from annotatedyaml import loader
from homeassistant.core import HomeAssistant
from homeassistant.helpers.template import _ENVIRONMENT, TemplateEnvironment
from jinja2 import nodes

_NO_CODE = compile("", "<template>", "exec")


class _CheckingEnvironment(TemplateEnvironment):
    """Validates templates without generating their code, which is two thirds of the work."""

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self.trees: dict[str, nodes.Template] = {}

    def compile(self, source: Any, *args: Any, **kwargs: Any) -> Any:
        tree = self.trees[source] = self.parse(source)
        if any(map(self._may_fail, tree.find_all((nodes.Filter, nodes.Test)))):
            return super().compile(source, *args, **kwargs)
        self.template_cache[source] = _NO_CODE
        return _NO_CODE

    def _may_fail(self, node: Any) -> bool:
        """Whether a filter or test is unknown. Only the compiler knows if Jinja tolerates that there."""
        return node.name not in (self.filters if isinstance(node, nodes.Filter) else self.tests)


def only_check_templates(hass: HomeAssistant) -> None:
    """Make an instance validate templates without compiling them. It can then render none."""
    hass.data[_ENVIRONMENT] = _CheckingEnvironment(hass)


def checked_templates(hass: HomeAssistant) -> dict[str, nodes.Template]:
    """Return the syntax tree of each template validated since `only_check_templates`, by source."""
    environment = hass.data[_ENVIRONMENT]
    assert isinstance(environment, _CheckingEnvironment)
    return environment.trees


@contextmanager
def intercepted_yaml(load: Callable[..., Any], tags: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
    """Make Home Assistant's YAML loader read included files with `load`, and use these tag constructors.

    The loader has no options; Home Assistant's `check_config` script patches it likewise.
    """
    own_load = loader.load_yaml
    own_tags = {tag: yaml_constructor(tag) for tag in tags}
    loader.load_yaml = load
    for tag, constructor in tags.items():
        loader.add_constructor(tag, constructor)
    try:
        yield
    finally:
        loader.load_yaml = own_load
        for tag, constructor in own_tags.items():
            loader.add_constructor(tag, constructor)


def yaml_constructor(tag: str) -> Callable[..., Any]:
    """Return the constructor that Home Assistant's YAML loader uses for a tag."""
    return loader.FastSafeLoader.yaml_constructors[tag]  # type: ignore[no-any-return]
