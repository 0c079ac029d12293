"""Finds values for variables that are compared with each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from math import inf, isfinite

from .formulas import Compare, Relation, Var
from .value_sets import OtherWord, Values, between, is_number


def related(left: Hashable, relation: Relation, right: Hashable) -> bool:
    """Whether a relation holds between two values. `<` and `<=` hold only between numbers."""
    if relation in ("==", "!="):
        return (left == right) == (relation == "==")
    return is_number(left) and is_number(right) and (left < right if relation == "<" else left <= right)


def assignable(
    relations: Sequence[Compare], domain: Callable[[Var], Values], spend: Callable[[int], None]
) -> bool:
    """Whether each variable can take a value of its domain so that all relations hold."""
    if len(relations) == 1 and relations[0].relation == "!=":
        # The usual case, from a trigger on any change. An inverted set always has a value that differs.
        left, right = domain(relations[0].left), domain(relations[0].right)
        if left and right and (left.inverted or right.inverted):
            spend(1)
            return True
    clusters: list[tuple[dict[Var, None], list[Compare]]] = []
    for relation in relations:
        variables, members = dict.fromkeys(relation.variables), [relation]
        for cluster in [c for c in clusters if relation.left in c[0] or relation.right in c[0]]:
            clusters.remove(cluster)
            variables, members = cluster[0] | variables, cluster[1] + members
        clusters.append((variables, members))
        spend(len(clusters))
    return all(
        _extend({}, _candidates({var: domain(var) for var in variables}, members, spend), members, spend)
        for variables, members in clusters
    )


def _candidates(
    domains: dict[Var, Values], relations: list[Compare], spend: Callable[[int], None]
) -> list[tuple[Var, list[Hashable]]]:
    """Return enough values to try for each variable: all named ones, and a few between each two bounds."""
    count = len(domains)
    if all(relation.relation == "!=" for relation in relations):
        return [(var, values.samples(count)) for var, values in domains.items()]
    bounds = sorted({edge[0] for values in domains.values() for edge in values.edges if isfinite(edge[0])})
    ranges = pairwise([-inf, *bounds, inf])
    numbers = sorted([*bounds, *(number for low, high in ranges for number in between(low, high, count))])
    words = {word for values in domains.values() for word in values.words}
    pool: list[Hashable] = [*words, *map(OtherWord, range(count)), *numbers]
    orders = [relation for relation in relations if relation.relation in ("<", "<=")]
    ordered = {var: [n for n in numbers if n in domains[var]] for order in orders for var in order.variables}
    _drop_too_low(ordered, orders, spend)
    return [
        (var, [*ordered[var]] if var in ordered else [value for value in pool if value in values])
        for var, values in domains.items()
    ]


def _drop_too_low(
    numbers: dict[Var, list[float]], orders: list[Compare], spend: Callable[[int], None]
) -> None:
    """Drop the numbers too low to satisfy the orders. A time pattern has too many to try in pairs."""
    dropped = True
    while dropped:
        spend(len(orders))
        dropped = False
        for order in orders:
            lower, higher = numbers[order.left], numbers[order.right]
            bisect = bisect_right if order.relation == "<" else bisect_left
            too_low = bisect(higher, lower[0] if lower else inf)
            del higher[:too_low]
            dropped |= too_low > 0


def _extend(
    chosen: dict[Var, Hashable],
    candidates: list[tuple[Var, list[Hashable]]],
    relations: list[Compare],
    spend: Callable[[int], None],
) -> bool:
    if len(chosen) == len(candidates):
        return True
    var, values = candidates[len(chosen)]
    due = [r for r in relations if var in r.variables and (r.left in chosen or r.right in chosen)]
    for value in values:
        spend(1)
        attempt = chosen | {var: value}
        holds = all(related(attempt[each.left], each.relation, attempt[each.right]) for each in due)
        if holds and _extend(attempt, candidates, relations, spend):
            return True
    return False
