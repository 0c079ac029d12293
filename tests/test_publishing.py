"""The rules of hassfest and of the HACS action, neither of which can run without the network."""

import json
import re

from homeassistant.const import Platform

from .render.test_translations import whole
from .test_layout import FILES, PACKAGE, ROOT, imports_of

MANIFEST = json.loads((PACKAGE / "manifest.json").read_text(encoding="utf-8"))


def test_every_component_that_is_imported_is_declared():
    names = (name.split(".") for file in FILES for name in imports_of(file))
    imported = {parts[2] for parts in names if parts[2:] and parts[:2] == ["homeassistant", "components"]}
    assert "blueprint" in imported
    assert imported - {*Platform, *MANIFEST["after_dependencies"]} == set()


def test_the_manifest_has_its_keys_in_order():
    domain, name, *rest = MANIFEST
    assert (domain, name, rest) == ("domain", "name", sorted(rest))
    assert {"codeowners", "documentation", "iot_class", "issue_tracker", "version"} <= set(rest)
    assert MANIFEST["issue_tracker"] == f"{MANIFEST['documentation']}/issues"
    assert all("==" in each for each in MANIFEST["requirements"])


def test_hacs_finds_one_integration_with_a_name_and_an_icon():
    assert [each.parent for each in PACKAGE.parent.glob("*/manifest.json")] == [PACKAGE]
    assert json.loads((ROOT / "hacs.json").read_text(encoding="utf-8"))["name"] == MANIFEST["name"]
    assert (PACKAGE / "brand/icon.png").is_file()


def test_translations_have_plain_keys_and_no_address():
    texts = whole("en")
    assert [key for key in texts if not re.fullmatch(r"(\.[a-z0-9]+([_-][a-z0-9]+)*)+", key)] == []
    assert [key for key, text in texts.items() if re.search(r"https?://", text)] == []


def test_the_address_stands_only_in_the_manifest():
    files = [ROOT / "README.md", ROOT / "pyproject.toml", *FILES]
    files += (each for folder in ("blueprints", "docs", ".github") for each in (ROOT / folder).rglob("*.*"))
    assert [each.name for each in files if MANIFEST["documentation"].encode() in each.read_bytes()] == []
