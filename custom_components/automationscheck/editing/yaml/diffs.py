"""Renders a change to a file as a diff in which comments and secrets are redacted."""

from collections.abc import Iterator
from difflib import SequenceMatcher
import re

from ...engine.config.jinja import is_template
from ...engine.config.key_spellings import DATA_KEYS
from ...redaction.patterns import HIDDEN, is_sensitive
from ...redaction.redactor import Redactor
from .documents import Document, FileChange, YamlNode
from .splicing import Splice, spliced

_CONTEXT = 3
# Beside an entity that holds a code, these keys hold one too.
_STATE_KEYS = (*DATA_KEYS, "above", "below", "from", "not_from", "not_to", "state", "to", "value")
_LINE_CONTENT = re.compile(r"[^\s][^\r\n]*")
_TEMPLATE_COMMENT = re.compile(r"(?<=\{#).*?(?=#\})", re.DOTALL)


def diff(change: FileChange, name: str, redactor: Redactor) -> str:
    """Return a redacted unified diff. The real lines are compared, so a changed secret shows as a change."""
    old, new = (each.text.splitlines() for each in change)
    redactor = redactor.for_file(change.before.data)
    shown_old, shown_new = (_redacted(each, redactor).splitlines() for each in change)
    lines = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        lines.append(f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@")
        for kind, i, j, k, m in hunk:
            lines += (f"{' ' if kind == 'equal' else '-'}{line}" for line in shown_old[i:j])
            lines += (f"+{line}" for line in shown_new[k:m] if kind != "equal")
    return "".join(f"{line}\n" for line in (f"--- {name}", f"+++ {name}", *lines)) if lines else ""


def _redacted(document: Document, redactor: Redactor) -> str:
    """Return the file's text with comments and secrets hidden, keeping the number of lines."""
    code_nodes = (each for node in document.root.walk() for each in _code_values(node, redactor))
    codes = {inner for each in code_nodes for inner in each.walk()}
    splices = [Splice(start, end, f"# {HIDDEN}") for start, end in document.comments()]
    for node in document.root.walk():
        if node.kind == "scalar" and node.value:
            start = document.line_end(node.start) if node.style in ("|", ">") else node.start
            source = document.text[start : node.end]
            if (shown := _redacted_scalar(node, source, redactor, is_code=node in codes)) != source:
                splices.append(Splice(start, node.end, shown))
    return spliced(document.text, splices)


def _code_values(mapping: YamlNode, redactor: Redactor) -> Iterator[YamlNode]:
    """Yield the values of a mapping that are codes, judged by their key or by the entity it names."""
    naming = (value for key, value in mapping.entries if key.value in ("entity_id", "target"))
    named = (name.strip() for value in naming for each in value.walk() for name in each.value.split(","))
    of_a_code = any(map(redactor.holds_a_code, named))
    for key, value in mapping.entries:
        name = key.value
        if is_sensitive(name) or redactor.holds_a_code(name) or (of_a_code and name in _STATE_KEYS):
            yield value


def _redacted_scalar(node: YamlNode, source: str, redactor: Redactor, *, is_code: bool) -> str:
    if node.tag == "!env_var" and node.value.split()[1:]:
        return f"!env_var {node.value.split()[0]} {HIDDEN}{_line_breaks(source)}"
    if node.tag.startswith("!"):
        return source
    label = redactor.label(node.value)
    if label or (is_code and not is_template(node.value)):
        return _LINE_CONTENT.sub(lambda _: label or HIDDEN, source)
    if not is_template(node.value) and "://" not in node.value:
        return source
    quote = source[-1] if node.style in ("'", '"') else ""
    lead, _, inner = source.removesuffix(quote).partition(quote) if quote else ("", "", source)
    inner = _TEMPLATE_COMMENT.sub(lambda comment: _LINE_CONTENT.sub(HIDDEN, comment[0]), inner)
    sensitive = is_template(node.value) and (is_code or is_sensitive(node.value))
    # Inside quotation marks, YAML doubles a template's own or puts a backslash before them.
    inner = inner.replace("''", "'") if quote == "'" else inner.replace('\\"', '"') if quote else inner
    if (shown := redactor.code(inner, sensitive=sensitive)) == inner and "{#" not in inner:
        return source
    return f"{lead}{quote}{shown}{quote}" + _line_breaks(source)[len(_line_breaks(shown)) :]


def _line_breaks(text: str) -> str:
    return "".join(re.findall(r"[\r\n]", text))
