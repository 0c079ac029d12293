"""A response as text, JSON or GitHub annotations. In each, users' text stays text."""

from collections.abc import Iterator, Mapping, Sequence
import json
import re
from typing import Any

from ..load.folder.notices import FilePosition, Notice
from ..render.translations import Translations

type Response = Mapping[str, Any]

# What moves the cursor, starts an escape sequence, breaks a line or reverses the text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "skipped": "1;35", "notice": "2", "bold": "1"}


def as_text(
    response: Response, notices: Sequence[Notice], texts: Translations, *, colour: bool
) -> Iterator[str]:
    """Lines like a compiler's, each side of a finding starting with `file:line:`."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text

    def labelled(label: str, notice: Notice) -> str:
        return notice_line(paint(label, label), notice)

    yield from (labelled("notice", notice) for notice in notices)
    yield from (labelled("skipped", notice) for notice in _gaps(response, "skipped_details"))
    yield from (labelled("notice", notice) for notice in _gaps(response, "partly_checked"))
    if notices or response["skipped_details"] or response["partly_checked"]:
        yield ""
    for fix in response.get("fixed", ()):
        yield from (*_fix_lines(paint("bold", texts["cli_fixed"]), fix), "")
    for finding in _shown(response):
        sides = list(_sides(finding, texts))
        title = Notice(sides[0].place if sides else None, ", ".join(finding["automations"]))
        yield notice_line(paint(finding["severity"], f"{finding['severity']}[{finding['type']}]"), title)
        yield from (f"  | {_visible(line)}" for line in finding["message"].split("\n"))
        yield from (f"  --> {_visible(f'{side.place}: {side.text}')}" for side in sides)
        yield f"  = {paint('bold', texts['cli_fix'])}: {_visible(' '.join(finding['fix'].split('\n')))}"
        yield f"  = {paint('bold', 'id')}: {finding['id']}"
        for fix in finding.get("fixes", ()):
            yield from _fix_lines(f"  = {paint('bold', texts['cli_proposed'])}", fix)
        yield ""
    yield paint("bold", _summary(response, texts))


def _fix_lines(label: str, fix: Mapping[str, Any]) -> Iterator[str]:
    """The diff starts in the first column, where `patch` looks for it."""
    yield f"{label}: {_visible(fix['title'])}"
    yield from (f"    {_visible(line)}" for line in (fix["description"], fix.get("reason")) if line)
    yield from ("\t".join(map(_visible, line.split("\t"))) for line in fix["diff"].splitlines())


def as_uses(explanation: Response, texts: Translations) -> Iterator[str]:
    """The answer of `--explain`."""
    for part in ("changed_by", "triggers", "read_by"):
        yield f"{texts[f'cli_{part}']}:{'' if explanation[part] else ' -'}"
        for entry in explanation[part]:
            yield f"  {_visible(f'{_place(entry) or entry["entity_id"]}: {entry["message"]}')}"
    yield f"{texts['cli_not_included']}:"
    yield from (f"  {line}" for line in explanation["not_included"])


def as_json(response: Response) -> str:
    """In ASCII, which passes through any terminal and any encoding unchanged."""
    return json.dumps(response, indent=2, default=str)


def as_annotations(response: Response, notices: Sequence[Notice], texts: Translations) -> Iterator[str]:
    """Workflow commands. A finding is pinned on each automation or script that takes part."""
    for finding in _shown(response):
        sides = list(_sides(finding, texts))
        where = [f"{side.place}: {side.text}" for side in sides]
        text = "\n".join(
            [
                finding["message"],
                *where,
                f"{texts['cli_fix'].capitalize()}: {finding['fix']}",
                f"Id: {finding['id']}",
                *(
                    line
                    for fix in finding.get("fixes", ())
                    for line in _fix_lines(texts["cli_proposed"], fix)
                ),
            ]
        )
        level = "notice" if finding["severity"] == "note" else finding["severity"]
        first = {
            entry["entity_id"]: _place(entry.get("used_at", entry)) for entry in finding["locations"][::-1]
        }
        for place in reversed(first.values()) if first else [None]:
            yield annotation(level, finding["type"], Notice(place, text))
    for fix in response.get("fixed", ()):
        yield annotation("notice", "fixed", Notice(None, "\n".join(_fix_lines(texts["cli_fixed"], fix))))
    yield from (annotation("notice", "skipped", notice) for notice in _gaps(response, "skipped_details"))
    yield from (
        annotation("notice", "partly checked", notice) for notice in _gaps(response, "partly_checked")
    )
    yield from (annotation("notice", "automationscheck", notice) for notice in notices)
    yield _summary(response, texts)


def notice_line(label: str, notice: Notice) -> str:
    """`file:line: label: text`."""
    return f"{_visible(str(notice.place or 'automationscheck'))}: {label}: {_visible(notice.text)}"


def annotation(level: str, title: str, notice: Notice) -> str:
    """One workflow command."""
    fields = (notice.place._asdict() if notice.place else {}) | {"title": title}
    properties = ",".join(
        f"{key}={_command_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in fields.items()
        if value is not None
    )
    return f"::{level} {properties}::{_command_data(notice.text)}"


def _command_data(text: str) -> str:
    return "%0A".join(_visible(line).replace("%", "%25") for line in text.split("\n"))


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _shown(response: Response) -> list[Mapping[str, Any]]:
    return [finding for finding in response["findings"] if not finding["ignored"]]


def _place(entry: Mapping[str, Any]) -> FilePosition | None:
    return FilePosition(entry["file"], entry["line"]) if entry["file"] else None


def _sides(finding: Mapping[str, Any], texts: Translations) -> Iterator[Notice]:
    for entry in finding["locations"]:
        text = texts["cli_script"].format(name=entry["script"]) if "script" in entry else entry["automation"]
        if entry["path"]:
            text += f" ({entry['path']})"
        if "used_at" in entry:
            text = texts["cli_used_at"].format(where=text, place=_place(entry["used_at"]))
        yield Notice(_place(entry), text)


def _gaps(response: Response, key: str) -> Iterator[Notice]:
    return (Notice(_place(skip), f"{skip['name']}: {skip['reason']}") for skip in response[key])


def _summary(response: Response, texts: Translations) -> str:
    def count(key: str) -> str:
        return texts[f"cli_{key}{'_one' if response[key] == 1 and key != 'ignored' else ''}"].format(
            count=response[key]
        )

    found = [count("errors"), count("warnings"), count("notes")]
    if response["notes"] and not any(finding["severity"] == "note" for finding in response["findings"]):
        found[-1] += f" ({texts['cli_see_notes']})"
    if response["ignored"]:
        found.append(count("ignored"))
    summary = texts["cli_summary"].format(
        found=", ".join(found), checked=response["checked"], skipped=response["skipped"]
    )
    if partly := len(response["partly_checked"]):
        summary += " " + texts["cli_partly_checked"].format(count=partly)
    if response["unresolved"]:
        summary += " " + texts["cli_unresolved"].format(
            count=response["unresolved"], total=response["changing_steps"]
        )
    return summary
