"""Chooses the config id under which an automation is saved."""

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
    """Turn text into an id of lower-case ASCII letters, digits and underscores that starts with a letter."""
    slug = slugify(text[:_MAX_BASE], separator="_", max_length=_MAX_BASE)
    if not slug and text:
        # Two names of emoji alone must not become one id.
        return f"automation_{_short_hash(text)}"
    return slug if slug[:1].isalpha() else f"automation_{slug}".rstrip("_")


def new_id(draft: Mapping[str, Any], automation_id: str | None) -> str:
    """Return a unique id for a new automation, made of its name, the time and a random suffix."""
    base = (automation_id or "").removeprefix(PREFIX) or _text(draft, "id") or _text(draft, "alias")
    return f"{identifier(base)}_{int(time.time())}_{uuid4().hex[:8]}"


def given_name(draft: Mapping[str, Any], automation_id: str | None) -> str | None:
    """Return the id or entity id by which the caller names the automation to update, if there is one."""
    name = automation_id or _text(draft, "id")
    return name if name.removeprefix(PREFIX) else None


def alias_ids(draft: Mapping[str, Any]) -> tuple[str, str]:
    """Return the two possible ids of a draft with only an alias. "T > 25" and "T < 25" share the first."""
    if not (alias := _text(draft, "alias")):
        raise RedeployError("Re-deploying needs an automation_id, or an id or alias in the automation")
    return identifier(alias), f"{identifier(alias)}_{_short_hash(alias)}"


def id_for_alias(draft: Mapping[str, Any], aliases: Mapping[str, Any]) -> str:
    """Choose the id for a draft with only an alias. `aliases` has the alias of each `alias_ids` in use."""
    own = [each for each, alias in aliases.items() if str(alias) == _text(draft, "alias")]
    if not (usable := own or [each for each in alias_ids(draft) if each not in aliases]):
        raise RedeployError("Other automations have the ids for this alias; give an automation_id")
    return usable[0]


def existing_id(name: str, known: Mapping[str, str | None]) -> str:
    """Resolve an id or entity id to a config id. `known` maps automation entity ids to config ids."""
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
    """Return the error for an automation that is loaded but is not in `automations.yaml`."""
    return RedeployError(
        f"The automation {config_id} is not in automations.yaml, so saving it there would make a duplicate"
    )


def without_id(draft: Mapping[str, Any]) -> dict[str, Any]:
    """Return the draft without its `id`, which would override the id that it is saved under."""
    return {key: value for key, value in draft.items() if key != "id"}


def created(config_id: str, entity_id: str, *, is_new: bool) -> dict[str, Any]:
    """Return the response of `create_automation` for an automation that was saved."""
    return {
        "success": True,
        "id": config_id,
        "automation_id": PREFIX + config_id,
        "entity_id": entity_id,
        "created": is_new,
    }


def _short_hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]


def _text(draft: Mapping[str, Any], key: str) -> str:
    return "" if draft.get(key) is None else str(draft[key])
