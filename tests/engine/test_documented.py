"""The examples in docs/checks.md."""

from pathlib import Path
import re

from homeassistant.util.yaml import parse_yaml
import pytest

from custom_components.automationscheck.engine.checks import TYPES

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
SECTIONS = {section.partition("\n")[0]: section for section in PAGE.split("\n## ")[1:]}


def example(kind, label):
    return parse_yaml(re.search(rf"```yaml\n(# {label}.*?)```", SECTIONS[kind], re.DOTALL)[1])


@pytest.mark.parametrize("kind", TYPES)
async def test_the_faulty_example_is_found(lab, kind):
    assert await lab.verdict(*example(kind, "Faulty")) in (f"warning {kind}", f"error {kind}")
    assert all(f.message and f.advice and f.locations and f.routes for f in lab.report.findings)


@pytest.mark.parametrize("kind", TYPES)
async def test_the_fixed_example_is_quiet(lab, kind):
    assert [f for f in await lab.check(*example(kind, "Fixed")) if f.severity != "note"] == []
