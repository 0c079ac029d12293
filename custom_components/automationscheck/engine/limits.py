"""The bounds on the engine's work. `docs/performance.md` says what happens past each."""

STEPS = 50_000
"""Steps read for one automation, with its scripts and unrolled loops."""
REPEATED_STEPS = 5_000
"""Steps read in scripts called by scripts, after which a repeated call is no longer followed."""
NESTING = 100
"""Blocks and script calls inside each other."""
TEMPLATE_LENGTH = 100_000
TEMPLATE_WORK = 20_000
"""Operations spent on one template."""
TEMPLATES_WORK = 2_000_000
"""Operations spent on all the templates of one automation."""
INSPECTED_LENGTH = 1_000
"""A longer template in a script is followed for a caller only if its value is needed."""
INSPECTED_WORK = 500
"""Operations on the templates of somebody else's blueprint, after which only those needed are followed."""
VALUE_SIZE = 20_000
"""Characters or items of a value that a template builds."""
ALTERNATIVES = 1_024
"""Values that one expression is followed through."""
UNROLLED = 100
"""Items of a `for_each` that are read one by one."""
SOLVER_WORK = 200_000
"""Formulas looked at for one question."""
PAIRS = 2_000
"""Pairs of steps compared for two automations and one entity."""
LOOP_WORK = 50_000
"""Operations spent on playing through one knot of automations, plus the next for each member."""
LOOP_WORK_PER_MEMBER = 60
EFFECTS = 100_000
"""Values that one automation sets, each entity of an area counted."""
READING_WORK = 30_000_000
"""Operations spent on reading a whole home."""
STEP_WORK = 60
"""What a step or an effect counts for. Each is kept, so this also bounds the memory."""
SEARCH_WORK = 3_000_000
"""Operations spent on one entity, automation or knot."""
CHECK_WORK = 5_000_000
"""Operations that each check may spend on a whole home, plus the next for each automation and script."""
CHECK_WORK_PER_ROUTINE = 1_000


class TooLargeError(Exception):
    """An automation is past a limit. The argument is the `Text` that tells the user which."""
