"""The limits on the engine's work. `docs/performance.md` says what happens when each is exceeded."""

STEPS = 50_000
"""The most steps that are read for one automation, including its scripts and unrolled loops."""
REPEATED_STEPS = 5_000
"""The number of steps read in nested scripts after which a repeated call is no longer followed."""
NESTING = 100
"""The deepest nesting of blocks and script calls that is read."""
TEMPLATE_LENGTH = 100_000
TEMPLATE_WORK = 20_000
"""The most operations spent on evaluating one template."""
TEMPLATES_WORK = 2_000_000
"""The most operations spent on evaluating all the templates of one automation."""
INSPECTED_LENGTH = 1_000
"""The length above which a script's template is evaluated for a caller only if its value is needed."""
INSPECTED_WORK = 500
"""The operations spent on an imported blueprint's templates before only the needed ones are evaluated."""
VALUE_SIZE = 20_000
"""The most characters or items in a value that a template builds."""
ALTERNATIVES = 1_024
"""The most alternative values that are tracked for one expression."""
ACCUMULATED = 16
"""The most alternatives that a loop builds up in a value which is more than texts and numbers."""
UNROLLED = 100
"""The most items of a `for_each` that are read one by one."""
SOLVER_WORK = 200_000
"""The most formulas that the solver visits for one query."""
PAIRS = 2_000
"""The most pairs of steps that are compared for two automations and one entity."""
LOOP_WORK = 50_000
"""The most operations spent on simulating one loop candidate, plus `LOOP_WORK_PER_MEMBER` per member."""
LOOP_WORK_PER_MEMBER = 60
EFFECTS = 100_000
"""The most effects that one automation can have. Each entity of an area counts."""
READING_WORK = 30_000_000
"""The most operations spent on reading a whole home."""
STEP_WORK = 60
"""The operations charged for each step or effect. Each is kept, so this also limits memory."""
SEARCH_WORK = 3_000_000
"""The most operations that one search spends on an entity, automation or loop candidate."""
CHECK_WORK = 5_000_000
"""The most operations that each check spends on a home, plus `CHECK_WORK_PER_ROUTINE` per routine."""
CHECK_WORK_PER_ROUTINE = 1_000


class TooLargeError(Exception):
    """Raised when an automation exceeds a limit. The argument is the `Text` that names the limit."""
