"""Names that users' configurations depend on."""

from typing import Final

DOMAIN: Final = "automationscheck"
NAME: Final = "Automationscheck"

CONF_ASSISTANTS_MAY_WRITE: Final = "assistants_may_write"
CONF_INCLUDE_DISABLED: Final = "include_disabled"
CONF_SHOW_NOTES: Final = "show_notes"
CONF_WATCH_RUNS: Final = "watch_runs"

OPTIONS: Final = {
    CONF_SHOW_NOTES: False,
    CONF_INCLUDE_DISABLED: False,
    CONF_WATCH_RUNS: True,
    CONF_ASSISTANTS_MAY_WRITE: False,
}
"""Each with its default."""

FIXABLE: Final = frozenset(
    {
        "broken_template", "busy_loop", "conflict", "constant_condition", "cut_short",
        "dropped_run", "impossible_condition", "impossible_state", "invalid_action", "loop", "not_loaded",
        "self_trigger", "stale_after_delay", "trigger_id_collision", "undefined_variable", "unknown_action",
        "unknown_entity", "unknown_target", "unknown_trigger_id", "unused_input",
    }
)  # fmt: skip
"""The types that can have fixes. Whether a finding has any is worked out only then."""
