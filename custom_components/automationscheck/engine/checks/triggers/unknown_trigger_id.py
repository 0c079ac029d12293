"""A condition or template tests a trigger id that no trigger has."""

from collections.abc import Iterator, Sequence

from ...analysis.graph import Graph
from ...model.findings import Finding, Severity
from ...wording import listing, nearest, quoted, route_to, short


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """One finding for each id. A disabled trigger still defines its id."""
    for behaviour in graph.automations:
        if not behaviour.tested_ids:
            continue
        defined = list(dict.fromkeys(trigger.id for trigger in behaviour.triggers))
        tested = {name for name, _ in behaviour.tested_ids}
        for name in sorted(tested.difference(defined)):
            message = (
                f"{quoted(behaviour.routine)} tests for the trigger id “{short(name)}”, "
                "which none of its triggers has, so that test never passes. "
                f"Its ids are {listing([f'“{short(each)}”' for each in defined])}."
            )
            guess = nearest(name, [each for each in defined if each not in tested]) or nearest(name, defined)
            if name in behaviour.wait_ids:
                guess = None
                message += (
                    " That id belongs to a trigger in a wait step, which a trigger condition cannot see."
                )
                fix = f"Use a template condition that compares wait.trigger.id with “{short(name)}”."
            elif guess:
                fix = f"Did you mean “{short(guess)}”? Use that id in the test, or rename the trigger."
            else:
                fix = "Give that id to the trigger that was meant, or remove the test."
            locations = tuple(
                dict.fromkeys(location for each, location in behaviour.tested_ids if each == name)
            )
            yield Finding(
                "unknown_trigger_id",
                Severity.ERROR,
                (behaviour.routine,),
                message,
                fix,
                locations,
                name,
                {
                    "automation": behaviour.routine.name,
                    "ids": name,
                    "defined": ", ".join(defined),
                    "suggestion": guess,
                },
                route_to(behaviour.routine, f"tests the unknown id “{short(name)}”"),
            )
