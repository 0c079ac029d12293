"""Parses the command line, runs the check, prints the results and chooses the exit status."""

import argparse
import asyncio
from collections.abc import Sequence
import json
import os
from pathlib import Path
import re
import sys
from typing import Any

from homeassistant.core import valid_entity_id

from ..engine.checker import Checker, check
from ..engine.checks import TYPES
from ..engine.config.entity_ids import REGISTRY_ID
from ..engine.model.findings import Report
from ..engine.near_matches import LOOSE, near_matches
from ..load.folder.home import async_load
from ..load.folder.notices import CannotRunError, Notice
from ..load.folder.yaml_files import YamlReader
from ..redaction.redactor import Redactor
from ..render.explanation import RenderedExplanation
from ..render.renderer import Renderer
from ..render.translations import ENGLISH, languages, load_translations
from . import output
from .response import build_response, with_places

CLEAN, FOUND, FAILED = 0, 1, 2


def run(argv: Sequence[str]) -> int:
    """Run the command with these arguments, and return its exit status."""
    args = (parser := _parser()).parse_args(argv)
    if args.explain and (args.diff or args.fix):
        parser.error("--explain cannot be combined with --diff or --fix")
    if args.replace and (args.explain or args.fix):
        parser.error("--replace cannot be combined with --explain or --fix")
    if args.test and (args.replace or args.explain or args.fix or args.diff):
        parser.error("--test cannot be combined with --replace, --explain, --fix or --diff")
    reader = YamlReader()
    try:
        if args.test:
            return _test(args, reader)
        if args.replace:
            return _replace(args, reader)
        if args.explain:
            return _explain(args, reader)
        if args.diff or args.fix:
            reader, report, response = _run_fixes(args, reader)
        else:
            loaded = asyncio.run(async_load(args.path, reader, args.language))
            report = check(loaded.home, include_disabled=args.include_disabled)
            response = build_response(args, report, loaded, reader)
    except CannotRunError as err:
        return _fail(err.notice, reader, args.format)
    except Exception as err:
        # Python's own status for a crash is 1, which here means that the check ran.
        return _fail(Notice(None, f"the check failed: {type(err).__name__}: {err}"), reader, args.format)

    found_ids = {each for finding in report.findings for each in finding.ids}
    for unused in sorted(set(args.ignore) - set(TYPES) - found_ids):
        reader.note(None, f"--ignore {unused} matches no finding")
    notices, texts = _notices(reader), load_translations(args.language)
    if args.format == "json":
        _print_notices(notices)
        _print(output.as_json(response))
    elif args.format == "github":
        _print(*output.as_annotations(response, notices, texts))
    else:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        _print(*output.as_text(response, notices, texts, colour=colour))
    return FOUND if (response["errors"] or response["warnings"]) and not args.exit_zero else CLEAN


def _explain(args: argparse.Namespace, reader: YamlReader) -> int:
    loaded, checker = asyncio.run(async_load(args.path, reader, args.language)), Checker()
    renderer = Renderer(checker.intern(loaded.home), args.language, reader.secrets)
    explained = RenderedExplanation(renderer, args.explain, checker.explain(loaded.home, args.explain))
    if explained.is_unknown:
        raise CannotRunError(None, f"{args.explain} is not known here, and nothing uses it")
    response = with_places(explained.as_dict(), loaded)
    _print_notices(_notices(reader))
    if args.format == "json":
        _print(output.as_json(response))
    else:
        _print(*output.explanation_lines(response, load_translations(args.language)))
    return CLEAN


def _replace(args: argparse.Namespace, reader: YamlReader) -> int:
    from .replacing import replace

    response = replace(args, reader)
    _print_notices(_notices(reader))
    _print(*([output.as_json(response)] if args.format == "json" else output.replacement_lines(response)))
    return CLEAN if response["complete"] or args.exit_zero else FOUND


def _test(args: argparse.Namespace, reader: YamlReader) -> int:
    from .testing import run_tests, scenario_lines

    scenarios = run_tests(args, reader)
    _print_notices(_notices(reader))
    if args.format == "json":
        _print(output.as_json({"scenarios": scenarios}))
    else:
        _print(*scenario_lines(scenarios, load_translations(args.language), args.format))
    return CLEAN if all(each["passed"] for each in scenarios) or args.exit_zero else FOUND


def _run_fixes(args: argparse.Namespace, reader: YamlReader) -> tuple[YamlReader, Report, dict[str, Any]]:
    """Check with `--fix` or `--diff`. Their code is imported only here, since most runs do not need it."""
    from .fixing import FolderState, apply_fixes, fix_as_json

    fixed = {}
    folder = FolderState(args, reader, asyncio.run(async_load(args.path, reader, args.language)))
    if args.fix:
        folder, applied, refused = apply_fixes(folder)
        folder.reader.notices += refused
        fixed = {"fixed": [each.as_dict() for each in applied]}
    response = build_response(args, folder.report, folder.loaded, folder.reader)
    if args.diff:
        listed = {each["id"]: each for each in response["findings"]}
        fixes = folder.fixes(lambda finding: finding.id in listed)
        for finding_id, finding in listed.items():
            finding["fixes"] = list(map(fix_as_json, fixes.get(finding_id, ())))
    return folder.reader, folder.report, response | fixed


def _parser() -> argparse.ArgumentParser:
    manifest = json.loads((Path(__file__).parent.parent / "manifest.json").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(
        prog="automationscheck",
        description="Find conflicts, loops and dead branches in Home Assistant automations.",
        epilog="Exit status: 0 when clean, 1 with errors or warnings, 2 when the check could not run.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    paths = "a configuration folder, its configuration.yaml, or one file of automations"
    add("path", metavar="PATH", type=Path, help=paths)
    add("--format", choices=("text", "json", "github"), default="text", help="default: text")
    add("--language", choices=languages(), default=ENGLISH, help=f"of the findings; default: {ENGLISH}")
    add("--show-notes", action="store_true", help="also list what is harmless or not certain")
    add("--include-disabled", action="store_true", help="also check automations that are switched off")
    add(
        "--ignore",
        metavar="ID_OR_TYPE",
        type=_id_or_type,
        action="append",
        default=[],
        help=f"leave out one finding or a whole type; repeatable. Types: {', '.join(TYPES)}",
    )
    explain = "list all that uses an entity or a device, instead of findings"
    add("--explain", metavar="ENTITY", type=_entity_id, help=explain)
    replace = "put one entity or device in another's place in all YAML files, instead of checking"
    add("--replace", metavar=("OLD", "NEW"), nargs=2, type=_entity_id, help=replace)
    add("--test", metavar="FILE", type=Path, help="play the scenarios in this file, instead of checking")
    add("--diff", action="store_true", help="print every fix, or the edits of --replace; change nothing")
    add("--fix", action="store_true", help="apply the fixes that leave no choice, then check")
    baseline = parser.add_mutually_exclusive_group().add_argument
    baseline("--baseline", metavar="FILE", type=Path, help="fail only for what is new or has grown since")
    baseline("--write-baseline", metavar="FILE", type=Path, help="record today's errors and warnings")
    add("--exit-zero", action="store_true", help="exit with 0 even when there are errors or warnings")
    add("--version", action="version", version=f"%(prog)s {manifest['version']}")
    return parser


def _entity_id(value: str) -> str:
    if not valid_entity_id(value.lower()) and not REGISTRY_ID.fullmatch(value):
        raise argparse.ArgumentTypeError(f"{value!r} is no entity id, such as light.hall, and no device id")
    return value.lower()


def _id_or_type(value: str) -> str:
    if re.sub(r"_[0-9a-f]{16}$", "", value) in TYPES:
        return value
    hint = "".join(f"; did you mean {near}?" for near in near_matches(value, TYPES, 1, LOOSE))
    raise argparse.ArgumentTypeError(f"{value!r} is neither a finding's id nor a type{hint}")


def _notices(reader: YamlReader) -> list[Notice]:
    redactor = Redactor(reader.secrets.labelled)
    return [Notice(notice.place, redactor.notice(notice.text)) for notice in reader.notices]


def _fail(failure: Notice, reader: YamlReader, style: str) -> int:
    failure = Notice(failure.place, Redactor(reader.secrets.labelled).notice(failure.text))
    _print_notices(_notices(reader))
    print(output.notice_line("error", failure), file=sys.stderr)
    if style == "github":
        _print(output.annotation("error", "automationscheck", failure))
    return FAILED


def _print_notices(notices: Sequence[Notice]) -> None:
    for notice in notices:
        print(output.notice_line("notice", notice), file=sys.stderr)


def _print(*lines: str) -> None:
    try:
        print(*lines, sep="\n", flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
