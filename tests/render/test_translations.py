"""Every text is there in every language, with the same placeholders."""

import ast
import json
import re
from string import Formatter

import pytest

from custom_components.automationscheck.engine.checks import TYPES
from custom_components.automationscheck.render.translations import FOLDER, languages, load_translations

PYTHON = "\n".join(file.read_text(encoding="utf-8") for file in FOLDER.parent.rglob("*.py"))
CARD = "\n".join(file.read_text(encoding="utf-8") for file in FOLDER.parent.rglob("*.js"))
ENGLISH = load_translations("en")


def flat(texts, prefix=""):
    if isinstance(texts, str):
        return {prefix: texts}
    return {
        path: text for key, inner in texts.items() for path, text in flat(inner, f"{prefix}.{key}").items()
    }


def whole(language):
    return flat(json.loads((FOLDER / f"{language}.json").read_text(encoding="utf-8")))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def calls():
    """Each `text(...)` in the source with its constant keys, its arguments, and whether those are all."""
    for file in FOLDER.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "text":
                given = [keyword.arg for keyword in node.keywords]
                yield from ((key, set(given), None not in given) for key in constants(node.args[0]))


def constants(node):
    if isinstance(node, ast.IfExp):
        return [*constants(node.body), *constants(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) else []


@pytest.mark.parametrize("language", languages())
def test_a_language_has_every_key_and_placeholder(language):
    texts = whole(language)
    assert {key: placeholders(text) for key, text in texts.items()} == {
        key: placeholders(text) for key, text in whole("en").items()
    }
    # Home Assistant's own rules for translations.
    assert [
        key for key, text in texts.items() if text != text.strip() or re.search(r"'\{\w+\}'|<\w", text)
    ] == []


def test_german_is_shipped_and_english_stands_in_for_the_rest():
    assert languages() == ("de", "en")
    assert load_translations("fi") == ENGLISH


def test_every_text_that_is_asked_for_exists_and_is_filled():
    for key, given, complete in calls():
        assert not complete or placeholders(ENGLISH[key]) <= given, key
        assert key in ENGLISH
    assert {f"title_{kind}" for kind in TYPES} <= ENGLISH.keys()
    for kind in (kind for kind in TYPES if f"{kind}_lead" in ENGLISH):
        assert {f"{kind}_advice", f"hop_{kind}"} <= ENGLISH.keys()
    assert {f"card_{key}" for key in re.findall(r'\b(?:t|parts)\("(\w+)"', CARD)} <= ENGLISH.keys()


def test_no_text_is_left_over():
    def used(key):
        source, name = (CARD, key[5:]) if key.startswith("card_") else (PYTHON, key)
        name = name.removesuffix("_one")
        beginnings = [name[: match.end()] for match in re.finditer("_", name)]
        built = any(re.search(rf'["`]{each}\$?\{{', source) for each in beginnings)
        of_a_type = name.removesuffix("_lead").removesuffix("_advice") in TYPES
        return built or of_a_type or re.search(rf"""["']{name}["']""", source) or name.endswith("_unsure")

    assert [key for key in ENGLISH if not used(key)] == []
