"""The solver against brute force."""

from itertools import product
import operator
from random import Random

import pytest

from custom_components.automationscheck.engine import limits
from custom_components.automationscheck.engine.logic.formulas import In, Var, all_of, any_of, compare, equals
from custom_components.automationscheck.engine.logic.solver import NoWitness, solve
from custom_components.automationscheck.engine.logic.value_sets import one_of, span

VARIABLES = [Var(name) for name in "xyz"]
UNIVERSE = ["red", "green", 1, 2, 3]


def random_test(rng, depth):
    """A formula, and the same test as a Python function."""
    x, y = rng.sample(VARIABLES, 2)
    kind = rng.choice(["and", "or", "not"] if depth else ["words", "range", "same"])
    if kind == "words":
        chosen = rng.sample(UNIVERSE, rng.randint(1, 3))
        return In(x, one_of(chosen)), lambda world: world[x] in chosen
    if kind == "range":
        low = rng.randint(0, 3)
        return In(x, span(low, from_low=True)), lambda world: isinstance(world[x], int) and world[x] >= low
    if kind == "same":
        return compare(x, "==", y), lambda world: world[x] == world[y]
    formulas, tests = zip(
        *(random_test(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 3))), strict=True
    )
    if kind == "and":
        return all_of(formulas), lambda world: all(test(world) for test in tests)
    negated = kind == "not"
    return ~any_of(formulas) if negated else any_of(
        formulas
    ), lambda world: any(t(world) for t in tests) != negated


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_brute_force(seed):
    rng, answers = Random(seed), set()
    worlds = [dict(zip(VARIABLES, values, strict=True)) for values in product(UNIVERSE, repeat=3)]
    for _ in range(300):
        formulas, tests = zip(*(random_test(rng, 3) for _ in range(2)), strict=True)
        expected = any(all(test(world) for test in tests) for world in worlds)
        assert bool(solve(formulas, lambda _: one_of(UNIVERSE))) == expected
        answers.add(expected)
    assert answers == {True, False}


def test_order_among_variables():
    x, y, z = VARIABLES
    chain = [compare(x, "<", y), compare(y, "<", z), In(x, span(1)), In(z, span(high=2))]
    assert solve(chain)
    assert solve([*chain, compare(z, "<=", x)]) is NoWitness.IMPOSSIBLE


def test_orders_agree_with_brute_force():
    rng, answers = Random(0), set()
    holds = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
    for _ in range(500):
        domains = {var: rng.sample(range(5), rng.randint(1, 4)) for var in VARIABLES}
        tests = [(rng.choice(list(holds)), *rng.sample(VARIABLES, 2)) for _ in range(3)]
        worlds = (dict(zip(domains, values, strict=True)) for values in product(*domains.values()))
        expected = any(all(holds[name](world[x], world[y]) for name, x, y in tests) for world in worlds)
        formulas = [In(var, one_of(values)) for var, values in domains.items()]
        assert bool(solve([*formulas, *(compare(x, name, y) for name, x, y in tests)])) == expected
        answers.add(expected)
    assert answers == {True, False}


def test_order_among_the_many_values_of_a_time_pattern():
    x, y, _ = VARIABLES
    each_minute = [In(x, one_of(range(0, 86_400, 60))), compare(x, "<", y)]
    assert solve(each_minute)
    assert solve([*each_minute, compare(y, "<=", x)]) is NoWitness.IMPOSSIBLE
    assert solve([*each_minute, In(y, span(high=0))]) is NoWitness.IMPOSSIBLE


def test_it_gives_up_rather_than_hang(monkeypatch):
    monkeypatch.setattr(limits, "SOLVER_WORK", 2000)
    pigeons = [Var(f"pigeon {n}") for n in range(10)]
    perched = [any_of(equals(Var(f"hole {n}"), pigeon.entity) for n in range(9)) for pigeon in pigeons]
    assert solve(perched) is NoWitness.OUT_OF_BUDGET


@pytest.mark.parametrize("seed", range(5))
def test_unions_and_intersections_of_values_agree_with_their_members(seed):
    rng = Random(seed)
    members = ["on", "off", "other", None, *(half / 2 for half in range(-2, 24))]

    def some_values():
        low = rng.randrange(10)
        ends = {"from_low": rng.random() < 0.5, "to_high": rng.random() < 0.5}
        values = one_of(rng.sample(["on", "off", None, *range(10)], 3)) | span(
            low, low + rng.randrange(4), **ends
        )
        return ~values if rng.random() < 0.3 else values

    for _ in range(200):
        one, other = some_values(), some_values()
        assert [each in one | other for each in members] == [each in one or each in other for each in members]
        assert [each in one & other for each in members] == [
            each in one and each in other for each in members
        ]
        assert one | other == ~(~one & ~other)
