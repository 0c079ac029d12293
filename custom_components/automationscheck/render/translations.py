"""Loads the texts from `translations/<language>.json`, which Home Assistant reads too."""

from collections.abc import Mapping
from functools import cache
import json
from pathlib import Path

FOLDER = Path(__file__).parent.with_name("translations")
ENGLISH = "en"

type Translations = Mapping[str, str]
"""The texts by key: the section `common`, and each type's repair title as `title_<type>`."""


@cache
def languages() -> tuple[str, ...]:
    """Return the languages that have a translation file. This blocks on first use."""
    return tuple(sorted(file.stem for file in FOLDER.glob("*.json")))


@cache
def load_translations(language: str) -> Translations:
    """Return the texts of a language, or the English ones if it has none. This blocks on first use."""
    file = FOLDER / f"{supported_language(language)}.json"
    texts = json.loads(file.read_text(encoding="utf-8"))
    titles = {f"title_{kind}": issue["title"] for kind, issue in texts["issues"].items()}
    return {**texts["common"], **titles}


def error_text(key: str, language: str) -> str:
    """Return the text of one of the actions' errors, with its placeholders. This blocks."""
    file = FOLDER / f"{supported_language(language)}.json"
    return str(json.loads(file.read_text(encoding="utf-8"))["exceptions"][key]["message"])


def supported_language(language: str) -> str:
    """Return this language if it has a translation, and otherwise English."""
    return language if language in languages() else ENGLISH
