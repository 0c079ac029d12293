"""Automations on one event whose result depends on their order."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from ...analysis.disputes import Clash, Dispute, Story, disputes
from ...analysis.encounters import Aftermath, Side, meetings, one_event, undelayed
from ...analysis.graph import Graph
from ...analysis.situations import doubts
from ...logic.formulas import NOW, STATE, TRUE, Var
from ...logic.solver import NoWitness, Witness
from ...model.behaviour import Behaviour, Effect, Step
from ...model.catalog import is_helper
from ...model.findings import Finding, Hop, Severity
from ...wording import Words, assumptions, quoted

_CHANGES_TRIED = 8
_READERS_TRIED = 16
_FIX_TOGGLES = "Remove one of the toggles. If both are needed, turn on or off instead of toggling."
_FIX_HELPER = "Merge them into one automation with a Choose step, which looks at the helper only once."


def check(graph: Graph, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """Automations that are already in a conflict over the entity are left to that finding."""
    fights = {
        (entity, entity_id)
        for finding in earlier
        if finding.type == "conflict" and finding.severity is Severity.WARNING
        for entity in finding.details["entities"]
        for entity_id in (routine.entity_id for routine in finding.routines)
    }
    clashes = [
        clash
        for clash in (*_toggles(graph), *_helpers(graph))
        if not all((clash.entity, side.behaviour.routine.entity_id) in fights for side in clash.sides)
    ]
    for dispute in disputes(clashes):
        yield _finding(Words(graph.catalog), dispute)


def _toggles(graph: Graph) -> Iterator[Clash]:
    for var, writers in graph.writers.items():
        if var.attribute != STATE or len(writers) < 2:
            continue
        toggles = {behaviour: [e for e in own if e.toggles] for behaviour, own in writers.items()}
        known: set[Behaviour] = set()
        for sides in meetings(graph, toggles):
            for first, second in combinations(sides, 2):
                if (first.behaviour in known and second.behaviour in known) or not one_event(first, second):
                    continue
                for actions in product(
                    toggles[first.behaviour][:_CHANGES_TRIED], toggles[second.behaviour][:_CHANGES_TRIED]
                ):
                    if clash := _both_toggle(graph, (first, second), actions):
                        known |= (
                            {first.behaviour, second.behaviour}
                            if clash.severity is Severity.WARNING
                            else set()
                        )
                        yield clash
                        break


def _both_toggle(graph: Graph, sides: tuple[Side, Side], actions: tuple[Effect, Effect]) -> Clash | None:
    (first, second), (one, other) = sides, actions
    guards = first.at_once(one), second.at_once(other)
    witness = first.behaviour.settle(
        graph.situations.possible(first.firing.test, second.firing.test, *guards)
    )
    if not isinstance(witness, Witness):
        return None
    unsure = doubts(witness, (first.firing.test, guards[0]), (second.firing.test, guards[1]))
    steps = (
        first.behaviour.view(first.firing)(one.step.guard),
        second.behaviour.view(second.firing)(other.step.guard),
    )
    return Clash(one.entity, Severity.NOTE if unsure else Severity.WARNING, sides, actions, witness, steps)


def _helpers(graph: Graph) -> Iterator[Clash]:
    """A helper changes at once, so an automation that runs second sees what the first did."""

    @cache
    def readers(behaviour: Behaviour) -> dict[Var, list[Step]]:
        found: dict[Var, list[Step]] = {}
        for step in behaviour.steps:
            if step.late is not TRUE:
                for var in {var.at(NOW) for var in step.guard.reads if var.when >= NOW}:
                    found.setdefault(var, []).append(step)
        return found

    for var, writers in graph.writers.items():
        if var.attribute != STATE or not is_helper(var.entity):
            continue
        known: set[Behaviour] = set()
        for behaviour, effects in writers.items():
            for firing in behaviour.firings:
                own = [e for e in effects if e.guard.firings & firing.bit and e.step.late is not TRUE][
                    :_CHANGES_TRIED
                ]
                for other, heard in graph.hearers(firing.channel) if own else ():
                    if (
                        other is behaviour
                        or heard.hold != firing.hold
                        or (behaviour in known and other in known)
                    ):
                        continue
                    sides = Side(behaviour, firing), Side(other, heard)
                    found = (
                        _sees(graph, sides, *pair)
                        for pair in product(own, readers(other).get(var, ())[:_READERS_TRIED])
                    )
                    if clash := min(filter(None, found), key=lambda clash: clash.severity.rank, default=None):
                        known |= {behaviour, other} if clash.severity is Severity.WARNING else set()
                        yield clash


def _sees(graph: Graph, sides: tuple[Side, Side], effect: Effect, step: Step) -> Clash | None:
    """The second automation takes a step only if the first got ahead of it."""
    first, second = sides
    results = {(e.var, e.value) for e in second.behaviour.effects if e.step is step}
    if results and results <= {
        (e.var, e.value) for e in first.behaviour.effects if e.step.guard is effect.step.guard
    }:
        return None  # The first does the same anyway, so both orders end alike.
    possible, guard = graph.situations.possible, undelayed(step, step.guard)
    event = (first.firing.test, second.firing.test, first.at_once(effect))
    alone = second.behaviour.view(second.firing)(guard)
    after = Aftermath(first.behaviour, first.at_once).seen(second.firing, guard)
    if not isinstance(witness := second.behaviour.settle(possible(*event, after, ~alone)), Witness):
        return None
    # After a call to a device, the other automation has looked before the helper changes.
    # Clocks that merely strike together now and then are no pair of alternatives.
    same = first.firing.channel.kind != "time" or first.firing.phrase == second.firing.phrase
    sure = (
        same
        and effect.step.prompt
        and not assumptions(witness)
        and possible(*event, alone) is NoWitness.IMPOSSIBLE
    )
    return Clash(
        effect.entity,
        Severity.WARNING if sure else Severity.NOTE,
        sides,
        (effect, step),
        witness,
        (event[2], after),
    )


def _finding(words: Words, dispute: Dispute) -> Finding:
    clash = dispute.clashes[0]
    (first, second), (one, other) = clash.sides, clash.actions
    trigger, names = (
        words.trigger(first.firing),
        (quoted(first.behaviour.routine), quoted(second.behaviour.routine)),
    )
    if isinstance(other, Effect):
        fix, route = _FIX_TOGGLES, words.route(second.behaviour, other, second.firing)
        text = (
            f"When {trigger}, {names[0]} and {names[1]} both toggle {words.entity(clash.entity)}. "
            "Depending on timing, it changes once or ends as it began."
        )
    else:
        fix = _FIX_HELPER
        if result := next((effect for effect in second.behaviour.effects if effect.step is other), None):
            does, route = words.action(result), words.route(second.behaviour, result, second.firing)
        else:
            does = f"runs {other.action}"
            route = (*words.start(second.behaviour, second.firing), Hop("step", other.action))
        text = (
            f"When {trigger}, {names[0]} {words.action(one)}, which {names[1]} tests. If {names[0]} comes "
            f"first, {names[1]} sees the new value and {does}; otherwise it does not. "
            "The order changes whenever one of them is edited."
        )
    return dispute.finding(words, "race", Story(text, trigger, route), fix)
