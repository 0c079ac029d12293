"""The tree of an automation: every node, in any spelling, with its path as written."""

from functools import reduce
from operator import getitem

import pytest

from custom_components.automationscheck.engine.config.jinja import TemplateParser
from custom_components.automationscheck.engine.config.tree import parse

from .build import GATE, NOTIFY, state

WET = state("binary_sensor.rain", "on")
SAY = {"service": "notify.a", "alias": "{{ label }}", "data": {"message": ["{{ words }}"]}, "enabled": False}
CONFIG = {
    "variables": {"unused": "{{ 1 }}"},
    "trigger": [{"triggers": [GATE, GATE]}, GATE],
    "condition": {"or": [WET, "{{ dry }}"]},
    "action": [
        {"choose": {"conditions": WET, "sequence": SAY}, "default": [{"wait_for_trigger": GATE}]},
        {"parallel": [[NOTIFY], {"repeat": {"count": "{{ n }}", "sequence": {"condition": [WET]}}}]},
    ],
}


def test_paths_as_findings_give_them_and_as_written():
    assert [(node.role, node.path, node.keys) for node in parse(CONFIG).walk()] == [
        ("routine", "", ()),
        ("trigger", "triggers/0", ("trigger", 0, "triggers", 0)),
        ("trigger", "triggers/1", ("trigger", 0, "triggers", 1)),
        ("trigger", "triggers/2", ("trigger", 1)),
        ("condition", "conditions/0", ("condition",)),
        ("condition", "conditions/0/or/0", ("condition", "or", 0)),
        ("condition", "conditions/0/or/1", ("condition", "or", 1)),
        ("step", "actions/0", ("action", 0)),
        ("option", "actions/0/choose/0", ("action", 0, "choose")),
        ("condition", "actions/0/choose/0/conditions/0", ("action", 0, "choose", "conditions")),
        ("step", "actions/0/choose/0/sequence/0", ("action", 0, "choose", "sequence")),
        ("step", "actions/0/default/0", ("action", 0, "default", 0)),
        (
            "trigger",
            "actions/0/default/0/wait_for_trigger/0",
            ("action", 0, "default", 0, "wait_for_trigger"),
        ),
        ("step", "actions/1", ("action", 1)),
        ("step", "actions/1/parallel/0", ("action", 1, "parallel", 0)),
        ("step", "actions/1/parallel/0/0", ("action", 1, "parallel", 0, 0)),
        ("step", "actions/1/parallel/1", ("action", 1, "parallel", 1)),
        (
            "condition",
            "actions/1/parallel/1/repeat/sequence/0",
            ("action", 1, "parallel", 1, "repeat", "sequence"),
        ),
        (
            "condition",
            "actions/1/parallel/1/repeat/sequence/0/condition/0",
            ("action", 1, "parallel", 1, "repeat", "sequence", "condition", 0),
        ),
    ]


def test_each_template_is_seen_once_also_where_it_decides_nothing():
    sites = [(node, site) for node in parse(CONFIG).walk() for site in node.templates]
    assert [site.text for _, site in sites] == ["{{ 1 }}", "{{ dry }}", "{{ words }}", "{{ n }}"]
    assert all(reduce(getitem, site.keys, node.config) == site.text for node, site in sites)


@pytest.mark.parametrize("odd", [4, None, "text", [4, None], {"choose": 4}, {"repeat": []}, {"odd": 1}])
def test_any_shape_has_a_tree(odd):
    tree = parse({"triggers": odd, "conditions": odd, "actions": odd})
    assert tree.keys_of("actions")[0] == "actions"


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("{% set a = b %}{% for c in d %}{{ a ~ c ~ loop.index }}{% endfor %} e.f", ("b", "d")),
        ("{% macro m(x) %}{{ x | a_filter_of_later_releases(y) }}{% endmacro %}{{ m(1) }}", ("y",)),
        ("{{ 9 ** 9 ** 9 ** 9 }}{{ 'x' | center(10 ** 12) }}{{ z }}", ("z",)),
    ],
)
def test_the_names_that_a_template_reads(template, names):
    assert TemplateParser({}).names(template) == names
