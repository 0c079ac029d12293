"""Which id an automation is saved under."""

from collections.abc import Mapping
from hashlib import sha256
import time
from typing import Any
from uuid import uuid4

from slugify import slugify

from .exceptions import RedeployError

PREFIX = "automation."
_MAX_BASE = 100

# Its first use reads a table from disk, which must not happen on the event loop.
slugify("é")


def identifier(text: str) -> str:
    """Lower-case ASCII letters, digits and underscores, not starting with a digit."""
    slug = slugify(text[:_MAX_BASE], separator="_", max_length=_MAX_BASE)
    if not slug and text:
        # Two names of emoji alone must not become one id.
        return f"automation_{sha256(text.encode(errors='replace')).hexdigest()[:8]}"
    return slug if slug[:1].isalpha() else f"automation_{slug}".rstrip("_")


def new_id(draft: Mapping[str, Any], automation_id: str | None) -> str:
    """An id that no other automation has."""
    base = (automation_id or "").removeprefix(PREFIX) or _text(draft, "id") or _text(draft, "alias")
    return f"{identifier(base)}_{int(time.time())}_{uuid4().hex[:8]}"


def existing_id(draft: Mapping[str, Any], automation_id: str | None, known: Mapping[str, str | None]) -> str:
    """The config id to re-deploy under. `known` gives each automation entity's config id."""
    name = automation_id or _text(draft, "id")
    if not name.removeprefix(PREFIX):
        if not (alias := _text(draft, "alias")):
            raise RedeployError("Re-deploying needs an automation_id, or an id or alias in the automation")
        return identifier(alias)
    bare = name.removeprefix(PREFIX)
    meant: set[str | None] = set(known.values()) & {name, bare}
    if name in known:
        meant.add(known[name])
    if len(meant) > 1:
        raise RedeployError(
            f"{name} is the entity id of one automation and the id of another; give the bare config id"
        )
    if (config_id := meant.pop() if meant else bare) is None:
        raise RedeployError(f"{name} has no id, so it cannot be updated; give it one in its YAML file")
    return config_id


def stored_elsewhere(config_id: str) -> RedeployError:
    """For a loaded automation that the editor's file lacks."""
    return RedeployError(
        f"The automation {config_id} is not in automations.yaml, so saving it there would make a duplicate"
    )


def without_id(draft: Mapping[str, Any]) -> dict[str, Any]:
    """An `id` in the body would override the one that is saved under, and nothing would load."""
    return {key: value for key, value in draft.items() if key != "id"}


def created(config_id: str, entity_id: str, *, is_new: bool) -> dict[str, Any]:
    """The public result."""
    return {
        "success": True,
        "id": config_id,
        "automation_id": PREFIX + config_id,
        "entity_id": entity_id,
        "created": is_new,
    }


def _text(draft: Mapping[str, Any], key: str) -> str:
    return "" if draft.get(key) is None else str(draft[key])
