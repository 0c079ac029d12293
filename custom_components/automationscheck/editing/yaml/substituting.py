"""Replaces ids in the text of a YAML file, and leaves every other character as it is."""

from collections.abc import Iterable, Iterator

from ...engine.references.names import is_label
from ...engine.references.substitution import Substitution
from .documents import Document, YamlNode
from .splicing import Splice, spliced


def substituted(document: Document, nodes: Iterable[YamlNode], substitution: Substitution) -> Document:
    """Return the document with the ids replaced inside these nodes."""
    splices = [splice for node in nodes for splice in _splices(document, node, substitution, {})]
    return document.with_text(spliced(document.text, splices))


def _splices(
    document: Document, node: YamlNode, substitution: Substitution, owner: dict[str, str]
) -> Iterator[Splice]:
    if node.keys and is_label(node.keys):
        return
    if node.kind == "scalar" and not node.tag.startswith(("!secret", "!env_var", "!include", "!input")):
        # A comment can follow the sign of a block.
        start = document.line_end(node.start) if node.style in ("|", ">") else node.start
        written = document.text[start : node.end]
        if (new := substitution.text(node.keys, written, owner)) != written:
            yield Splice(start, node.end, new)
    values = {key.value: value.value for key, value in node.entries}
    for key, value in node.entries:
        if (new := substitution.key(written := document.text[key.start : key.end], values)) != written:
            yield Splice(key.start, key.end, new)
        yield from _splices(document, value, substitution, values)
    for item in node.items if node.kind == "list" else ():
        yield from _splices(document, item, substitution, {})
