"""Says in plain words what a schema expected, for the errors that are common in action calls."""

import probatio

from ...engine.model.messages import Text, listing, quoted, text

_TYPES = {
    "bool": "boolean",
    "dict": "mapping",
    "float": "number",
    "int": "number",
    "list": "list",
    "str": "text",
}
# Home Assistant's own validators raise errors that have only a message.
_MESSAGES = {
    "invalid boolean": "boolean",
    "offset ": "duration",
    "string value is None": "text",
    "value should be a string": "text",
}


def expectation(error: probatio.Invalid) -> Text | None:
    """Return what the schema expected in place of the value, or None if the error is an unusual one."""
    match error.translation_key, dict(error.placeholders):
        case "required_any_of", {"keys": keys} if "entity_id" in keys:
            return text("expects_target")
        case "required_any_of", {"keys": keys}:
            return text("expects_field", fields=listing((quoted(str(each)) for each in keys), "or"))
        case "exclusive_group", {"group": group}:
            return text("expects_one_field", group=quoted(str(group)))
        case "range_max", {"max": limit}:
            return text("expects_at_most", limit=str(limit))
        case "range_min", {"min": limit}:
            return text("expects_at_least", limit=str(limit))
        case "expected_percentage", _:
            return text("expects_percentage")
        case "value_one_of", {"values": values}:
            return text("expects_one_of", options=listing((quoted(str(each)) for each in values), "or"))
        case "expected_sequence_of_items", {"count": count}:
            return text("expects_items", count=count)
        case "expected_type", {"expected": name} if name in _TYPES:
            return text(f"expects_{_TYPES[name]}")
    return next(
        (text(f"expects_{kind}") for start, kind in _MESSAGES.items() if error.msg.startswith(start)), None
    )
