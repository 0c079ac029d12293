"""The architecture, as docs/architecture.md draws it."""

import ast
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path
import re

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "custom_components/automationscheck"
FILES = sorted(PACKAGE.rglob("*.py"))
# Each may import only itself and what stands before it.
LAYERS = [
    "const", "render.translations", "errors", "engine.config.walk", "client", "ha_client",
    "engine.limits", "engine.budget", "engine.near_matches", "engine.weak_cache",
    "engine.logic", "engine.config", "engine.domains.states", "engine.domains.attributes",
    "engine.model", "engine.references.names", "engine.internal_errors",
    "engine.templates", "engine.domains", "engine.read",
    "engine.analysis", "engine.observations", "engine.edits", "engine.checks", "engine",
    "redaction", "render", "load", "sandbox",
    "runtime.store", "editing.undo_store", "editing.yaml", "editing.transaction", "editing.fix_file_changes",
    "cli", "runtime", "monitor", "coordinator", "monitor.why", "editing", "suggest", "api", "frontend", "",
]  # fmt: skip


def module_of(file):
    return ".".join(file.relative_to(PACKAGE).with_suffix("").parts)


def layer_of(module):
    return LAYERS.index(
        max((name for name in LAYERS if f"{module}.".startswith(f"{name}.")), key=len, default="")
    )


def imports_of(file):
    """Our own without the package's name, and others as they are."""
    package = ".".join(("ours", *file.relative_to(PACKAGE).parts[:-1]))
    tree = ast.parse(file.read_text(encoding="utf-8"))
    tree.body = [
        node for node in tree.body if "TYPE_CHECKING" not in ast.unparse(getattr(node, "test", ast.Pass()))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def breaches(is_breach):
    return [(module_of(f), name) for f in FILES for name in imports_of(f) if is_breach(module_of(f), name)]


def test_imports_only_go_down():
    assert breaches(lambda own, name: name.startswith("ours.") and layer_of(name[5:]) > layer_of(own)) == []


@pytest.mark.parametrize(
    ("part", "forbidden"),
    [
        ("client", "homeassistant"),
        ("engine", "homeassistant.core.HomeAssistant"),
        ("render", "homeassistant.core.HomeAssistant"),
        ("render", "ours.engine.checks"),
    ],
)
def test_a_part_does_without(part, forbidden):
    assert breaches(lambda own, name: own.startswith(part) and name.startswith(forbidden)) == []


def test_no_check_imports_another():
    check = re.compile(r"engine\.checks\.\w+\.[a-z]")
    assert breaches(lambda own, name: check.match(own) and check.search(name)) == []


def test_no_two_public_classes_share_a_name():
    nodes = (node for file in FILES for node in ast.parse(file.read_text(encoding="utf-8")).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and node.name[0] != "_")
    assert [name for name, count in names.items() if count > 1] == []


def test_the_manual_names_every_folder_and_no_other():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    folders = {file.parent.name for file in FILES} - {PACKAGE.name}
    assert set(re.findall(r"`(?:\w+/)*(\w+)/`", page)) - {"automationscheck", "translations"} == folders
