"""Formats the command's results as text, JSON or GitHub annotations, with control characters escaped."""

from collections.abc import Iterator, Mapping, Sequence
import json
import re
from typing import Any

from ..load.folder.file_positions import FilePosition
from ..load.folder.notices import Notice
from ..render.translations import Translations

type Response = Mapping[str, Any]

# What moves the cursor, starts an escape sequence, breaks a line or reverses the text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "skipped": "1;35", "notice": "2", "bold": "1"}


def as_text(
    response: Response, notices: Sequence[Notice], texts: Translations, *, colour: bool
) -> Iterator[str]:
    """Yield the results as lines like a compiler's, with `file:line:` before each location."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text

    def labelled(label: str, notice: Notice) -> str:
        return notice_line(paint(label, label), notice)

    yield from (labelled("notice", notice) for notice in notices)
    yield from (labelled("skipped", notice) for notice in _skips(response, "skipped_details"))
    yield from (labelled("notice", notice) for notice in _skips(response, "partly_checked"))
    if notices or response["skipped_details"] or response["partly_checked"]:
        yield ""
    for fix in response.get("fixed", ()):
        yield from (*_fix_lines(paint("bold", texts["cli_fixed"]), fix), "")
    for finding in _shown(response):
        locations = list(_locations(finding, texts))
        title = Notice(
            locations[0].place if locations else None, ", ".join(finding["automations"]) or locations[0].text
        )
        yield notice_line(paint(finding["severity"], f"{finding['severity']}[{finding['type']}]"), title)
        yield from (f"  | {escaped(line)}" for line in finding["message"].split("\n"))
        yield from (f"  --> {escaped(f'{each.place}: {each.text}')}" for each in locations)
        yield f"  = {paint('bold', texts['cli_fix'])}: {escaped(' '.join(finding['fix'].split('\n')))}"
        yield f"  = {paint('bold', 'id')}: {finding['id']}"
        for fix in finding.get("fixes", ()):
            yield from _fix_lines(f"  = {paint('bold', texts['cli_proposed'])}", fix)
        yield ""
    yield paint("bold", _summary(response, texts))


def _fix_lines(label: str, fix: Mapping[str, Any]) -> Iterator[str]:
    """Yield a fix's title, description and diff. The diff is not indented, so that `patch` finds it."""
    yield f"{label}: {escaped(fix['title'])}"
    yield from (f"    {escaped(line)}" for line in (fix["description"], fix.get("reason")) if line)
    yield from _diff_lines(fix["diff"])


def _diff_lines(diff: str) -> Iterator[str]:
    return ("\t".join(map(escaped, line.split("\t"))) for line in diff.splitlines())


def explanation_lines(explanation: Response, texts: Translations) -> Iterator[str]:
    """Yield the lines that `--explain` prints: what changes an entity, what it triggers, what reads it."""
    for part in ("changed_by", "triggers", "read_by"):
        yield f"{texts[f'cli_{part}']}:{'' if explanation[part] else ' -'}"
        for entry in explanation[part]:
            yield f"  {escaped(f'{_place(entry) or entry["entity_id"]}: {entry["message"]}')}"
    yield f"{texts['cli_shown_on']}:{'' if explanation['shown_on'] else ' -'}"
    yield from (f"  {escaped(f'{each["url"]}: {each["message"]}')}" for each in explanation["shown_on"])
    yield f"{texts['cli_not_included']}:"
    yield from (f"  {line}" for line in explanation["not_included"])


def replacement_lines(response: Response) -> Iterator[str]:
    """Yield the lines that `--replace` prints: each file's diff, then what was done."""
    for change in response["changes"]:
        yield from _diff_lines(change["diff"])
    yield escaped(response["message"])


def as_json(response: Response) -> str:
    """Return the response as JSON in ASCII, which passes through any terminal and encoding unchanged."""
    return json.dumps(response, indent=2, default=str)


def as_annotations(response: Response, notices: Sequence[Notice], texts: Translations) -> Iterator[str]:
    """Yield GitHub workflow commands. A finding is annotated on each automation or script involved."""
    for finding in _shown(response):
        lines = [finding["message"], *(f"{each.place}: {each.text}" for each in _locations(finding, texts))]
        lines += (f"{texts['cli_fix'].capitalize()}: {finding['fix']}", f"Id: {finding['id']}")
        for fix in finding.get("fixes", ()):
            lines += _fix_lines(texts["cli_proposed"], fix)
        level = "notice" if finding["severity"] == "note" else finding["severity"]
        entries = reversed(finding["locations"])
        first = {entry["entity_id"]: _place(entry.get("used_at", entry)) for entry in entries}
        for place in reversed(first.values()) if first else [None]:
            yield annotation(level, finding["type"], Notice(place, "\n".join(lines)))
    for fix in response.get("fixed", ()):
        yield annotation("notice", "fixed", Notice(None, "\n".join(_fix_lines(texts["cli_fixed"], fix))))
    for title, key in (("skipped", "skipped_details"), ("partly checked", "partly_checked")):
        yield from (annotation("notice", title, notice) for notice in _skips(response, key))
    yield from (annotation("notice", "automationscheck", notice) for notice in notices)
    yield _summary(response, texts)


def notice_line(label: str, notice: Notice) -> str:
    """Format a notice as `file:line: label: text`."""
    return f"{escaped(str(notice.place or 'automationscheck'))}: {label}: {escaped(notice.text)}"


def annotation(level: str, title: str, notice: Notice) -> str:
    """Format a notice as one GitHub workflow command, such as `::error file=...::text`."""
    fields = (notice.place._asdict() if notice.place else {}) | {"title": title}
    properties = ",".join(
        f"{key}={_command_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in fields.items()
        if value is not None
    )
    return f"::{level} {properties}::{_command_data(notice.text)}"


def _command_data(text: str) -> str:
    return "%0A".join(escaped(line).replace("%", "%25") for line in text.split("\n"))


def escaped(text: str) -> str:
    """Return a text with its control characters written out."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _shown(response: Response) -> list[Mapping[str, Any]]:
    return [finding for finding in response["findings"] if not finding["ignored"]]


def _place(entry: Mapping[str, Any]) -> FilePosition | None:
    return FilePosition(entry["file"], entry["line"]) if entry["file"] else None


def _locations(finding: Mapping[str, Any], texts: Translations) -> Iterator[Notice]:
    for entry in finding["locations"]:
        kind, name = next(iter(entry.items()))
        text = {"automation": name, "script": texts["cli_script"].format(name=name)}.get(kind)
        text = text or texts[f"source_{kind}"].format(name=name)
        if entry["path"]:
            text += f" ({entry['path']})"
        if "used_at" in entry:
            text = texts["cli_used_at"].format(where=text, place=_place(entry["used_at"]))
        yield Notice(_place(entry), text)


def _skips(response: Response, key: str) -> Iterator[Notice]:
    return (Notice(_place(skip), f"{skip['name']}: {skip['reason']}") for skip in response[key])


def _summary(response: Response, texts: Translations) -> str:
    def count(key: str) -> str:
        suffix = "_one" if response[key] == 1 and key != "ignored" else ""
        return texts[f"cli_{key}{suffix}"].format(count=response[key])

    found = [count("errors"), count("warnings"), count("notes")]
    if response["notes"] and not any(finding["severity"] == "note" for finding in response["findings"]):
        found[-1] += f" ({texts['cli_see_notes']})"
    if response["ignored"]:
        found.append(count("ignored"))
    checked, skipped = response["checked"], response["skipped"]
    summary = texts["cli_summary"].format(found=", ".join(found), checked=checked, skipped=skipped)
    if partly := len(response["partly_checked"]):
        summary += " " + texts["cli_partly_checked"].format(count=partly)
    if unresolved := response["unresolved"]:
        summary += " " + texts["cli_unresolved"].format(count=unresolved, total=response["changing_steps"])
    return summary
