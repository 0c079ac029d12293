"""Edits in files as people write them."""

from annotatedyaml.loader import Secrets, load_yaml
import pytest

from custom_components.automationscheck.editing.yaml.documents import RefusedError
from custom_components.automationscheck.editing.yaml.rewriting import rewrite
from custom_components.automationscheck.editing.yaml.source_positions import SourceFiles
from custom_components.automationscheck.engine.edits.operations import Insert, Put, Remove, Rename, Wrap

TEST = {"condition": "state", "state": "on"}
GUARD = {"alias": "Why", "if": [TEST]}


@pytest.fixture
def edit(tmp_path):
    def edit(text, *edits, **others):
        for name, content in {"main": text, "secrets": "word: sesame", **others}.items():
            path = tmp_path / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode())
        config = load_yaml(tmp_path / "main.yaml", Secrets(tmp_path))
        config = config[-1] if isinstance(config, list) else config
        (file,) = rewrite(SourceFiles(), [(config, each) for each in edits])
        return file.after.content.decode()

    return edit


CASES = [
    ("a:\n  - x: 1\n    y: 2  # z\n  - w: 3\n", Remove(("a", 0)), "a:\n  # z\n  - w: 3\n"),
    ("a:\n- 1\n- 2\nb: 1\n", Remove(("a", 1)), "a:\n- 1\nb: 1\n"),
    ("a: [1, 2]\n", Remove(("a", 1)), "a: [1]\n"),
    ("a:\n- x: |\n    text\n  y: 2\n", Remove(("a", 0, "x")), "a:\n- y: 2\n"),
    ("a:\n  x: 1\n  # why\n  y: 2\n", Remove(("a", "x")), "a:\n  # why\n  y: 2\n"),
    ("a:\n  x: 1  # one\n  y:\n    z: 2\nb: 1", Remove(("a", "y")), "a:\n  x: 1  # one\nb: 1"),
    ("a: {x: 1, y: 2}\n", Remove(("a", "x")), "a: {y: 2}\n"),
    ("a: {x: 1, y: 2}\n", Remove(("a", "y")), "a: {x: 1}\n"),
    ("a: opend  # why\nb: !secret word\n", Put(("a",), "opened"), "a: opened  # why\nb: !secret word\n"),
    ("a: 'Open'\n", Put(("a",), "on"), "a: 'on'\n"),
    ("a: Open\n", Put(("a",), "on"), 'a: "on"\n'),
    ("a: 1\n", Put(("a",), "2"), 'a: "2"\n'),
    ("a: [x, wrong]\n", Put(("a", 1), "a, b"), 'a: [x, "a, b"]\n'),
    ("ä: 💡 x\na: &unused wrong\n", Put(("a",), "right"), "ä: 💡 x\na: &unused right\n"),
    ("a: 'it''s {{ x }}'\n", Put(("a",), "it's {{ y }}"), "a: 'it''s {{ y }}'\n"),
    ("a: 'Mum'\n", Put(("a",), "Mum's"), "a: Mum's\n"),
    (
        'a: "{{ f(\\"x\\") > 1 }}"\n',
        Put(("a",), '{{ f("x") | float(0) > 1 }}'),
        'a: "{{ f(\\"x\\") | float(0) > 1 }}"\n',
    ),
    (
        "a: >-  # x\n  {{ one\n  and x }}\n\nb: 1\n",
        Put(("a",), "{{ one and y }}"),
        "a: >-  # x\n  {{ one\n  and y }}\n\nb: 1\n",
    ),
    ("a:\n  colr: 1  # x\n", Rename(("a", "colr"), "color"), "a:\n  color: 1  # x\n"),
    ("a:\n  b: 1  # x\n# y\nc: 2", Put(("a", "to"), None), "a:\n  b: 1  # x\n  to: null\n# y\nc: 2"),
    ("a: |\n  x\n\nc: 2", Put(("b",), 1, "c"), "a: |\n  x\nb: 1\n\nc: 2"),
    ("a: 1", Put(("b",), False), "a: 1\nb: false"),
    ("a: {b: 1}\n", Put(("a", "c"), [1]), "a: {b: 1, c: [1]}\n"),
    (
        "a:\n- x: 1  # one\n# two\n- x: 2\n",
        Insert(("a",), 1, TEST),
        'a:\n- x: 1  # one\n- condition: state\n  state: "on"\n# two\n- x: 2\n',
    ),
    ("a:\n  -   x: 1\n", Insert(("a",), 0, {"y": 2}), "a:\n  - y: 2\n  -   x: 1\n"),
    ("a: [1]\n", Insert(("a",), 1, {"y": 2}), "a: [1, {y: 2}]\n"),
    ("a: []\nb:\n- 1\n", Insert(("a",), 0, {"y": 2}), "a:\n- y: 2\nb:\n- 1\n"),
    ("a:\nb: 1\n", Insert(("a",), 0, {"y": 2}), "a:\n  - y: 2\nb: 1\n"),
    ("a: '{{ x }}'  # z\n", Insert(("a",), 1, {"y": 2}), "a:\n  - '{{ x }}'  # z\n  - y: 2\n"),
    ("a:\n  x: 1  # z\n  w: 3\n", Insert(("a",), 0, {"y": 2}), "a:\n  - y: 2\n  - x: 1  # z\n    w: 3\n"),
    ('{"a": {"x": 1}}', Insert(("a",), 0, {"y": 2}), '{"a": [{y: 2}, {"x": 1}]}'),
    (
        "a:\n  - x: !secret word  # z\n    y: |\n      text\n  - w: 1\n",
        Wrap(("a", 0), {"alias": "Why"}),
        "a:\n  - alias: Why\n    else:\n      - x: !secret word  # z\n"
        "        y: |\n          text\n  - w: 1\n",
    ),
    ("a: [{x: 1}, 2]\n", Wrap(("a", 0), {"alias": "Why"}), "a: [{alias: Why, else: [{x: 1}]}, 2]\n"),
    (
        "b: &step {x: 1}\na:\n- *step\n",
        Wrap(("a", 0), {"alias": "Why"}),
        "b: &step {x: 1}\na:\n- alias: Why\n  else:\n  - *step\n",
    ),
    (
        "- &base\n  a: 1\n- <<: *base\n  id: b\n",
        Put(("mode",), "x"),
        "- &base\n  a: 1\n- <<: *base\n  id: b\n  mode: x\n",
    ),
]


@pytest.mark.parametrize(("before", "change", "after"), CASES)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_its_own_text_changes(edit, before, change, after, start, newline):
    def saved(text):
        return start + f"# Mine\n{text}".replace("\n", newline)

    assert edit(saved(before), change) == saved(after)


def test_several_edits_at_one_place(edit):
    changes = Put(("a", 0, "y"), 2), Insert(("a",), 1, {"z": 3}), Put(("b",), 4)
    assert edit("a:\n  - x: 1\n", *changes) == "a:\n  - x: 1\n    y: 2\n  - z: 3\nb: 4\n"


@pytest.mark.parametrize(
    ("main", "name", "other"),
    [
        ("a: !include other.yaml", "other", "- x: wrong  # z\n"),
        ("a:\n- !include other.yaml", "other", "x: wrong  # z\n"),
        ("a: !include_dir_list steps", "steps__one", "x: wrong  # z\n"),
        ("a: !include_dir_merge_list steps", "steps__one", "- x: wrong  # z\n"),
    ],
)
def test_an_included_file(edit, main, name, other):
    assert edit(main, Put(("a", 0, "x"), "right"), **{name: other}) == other.replace("wrong", "right")


@pytest.mark.parametrize(
    ("text", "change", "reason"),
    [
        ("a: &x wrong\nb: *x\n", Put(("a",), "right"), "fix_shared"),
        ("b: &x wrong\na: *x\n", Put(("a",), "right"), "fix_shared"),
        ("a: &x {c: wrong}\nb: *x\n", Put(("a", "c"), "right"), "fix_shared"),
        ("b: &x {c: wrong}\na: *x\n", Put(("a", "c"), "right"), "fix_shared"),
        ("b: &x {c: wrong}\na: *x\n", Put(("a", "d"), 1), "fix_shared"),
        ("b: &x {c: wrong}\na: {<<: *x}\n", Put(("a", "c"), "right"), "fix_shared"),
        ("b: &x [1]\na: *x\n", Insert(("a",), 0, TEST), "fix_shared"),
        ("a: &x [1]\nb: *x\n", Wrap(("a", 0), GUARD), "fix_shared"),
        ("a: !secret word\n", Put(("a",), "right"), "fix_secret"),
    ],
)
def test_refusals(edit, text, change, reason):
    with pytest.raises(RefusedError, match=reason):
        edit(text, change)
