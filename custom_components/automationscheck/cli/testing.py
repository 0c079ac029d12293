"""Carries out `--test`: plays a file of scenarios on the configuration, and prints how each went."""

from argparse import Namespace
import asyncio
from collections.abc import Iterator
import sys
from typing import Any

from annotatedyaml.loader import Secrets
from homeassistant.helpers import config_validation as cv
import probatio

from ..engine.config.walk import path_text
from ..load.folder.file_positions import FilePosition, locate, place_of
from ..load.folder.home import async_open
from ..load.folder.notices import CannotRunError, Notice
from ..load.folder.yaml_files import YamlReader
from ..load.folder.yaml_values import missing_in, plain
from ..render.renderer import Renderer
from ..render.translations import Translations, error_text
from ..sandbox.folder_copy import folder_copy
from ..sandbox.job import Job, scenario_play, unknown_entity
from ..sandbox.process import SandboxError, async_sandbox
from ..sandbox.reach import Reach
from ..sandbox.scenario import SCENARIO_FIELDS, Scenario
from ..sandbox.wording import PlayWording
from . import output

_SCHEMA = probatio.Schema({probatio.Required("name"): cv.string, **SCENARIO_FIELDS})
_SHOWN_ENTRIES = 30


def run_tests(args: Namespace, reader: YamlReader) -> list[dict[str, Any]]:
    """Return each scenario's `name`, `file` and `line`, and the keys of `simulate`."""
    written = _read(args)
    places = [place_of(each) or FilePosition.at(args.test) for each in written]
    fields = list(map(_valid, written, places, strict=True))
    try:
        results = asyncio.run(_async_play(args, reader, list(map(Scenario.of, fields)), places))
    except SandboxError as error:
        place = places[error.play] if error.play is not None else None
        raise CannotRunError(
            place, error_text(error.key, args.language).format(**error.placeholders)
        ) from None
    return [
        {"name": each["name"], **place._asdict(), **result}
        for each, place, result in zip(fields, places, results, strict=True)
    ]


def _read(args: Namespace) -> list[Any]:
    place = FilePosition.at(args.test)
    if not args.test.is_file():
        raise CannotRunError(place, "no such file")
    written = YamlReader().read(args.test.absolute(), Secrets(args.test.absolute().parent))
    if not isinstance(written, list) or not written:
        raise CannotRunError(place, "this must be a list of scenarios, each with a name and steps")
    if missing := missing_in(written):
        raise CannotRunError(place, f"the scenarios need {', '.join(missing)}")
    return written


def _valid(written: Any, place: FilePosition) -> dict[str, Any]:
    try:
        return dict(_SCHEMA(plain(written)))
    except probatio.Invalid as error:
        where = f" in {path_text(tuple(map(str, error.path)))}" if error.path else ""
        raise CannotRunError(locate(written, error.path) or place, f"{error.msg}{where}") from None


async def _async_play(
    args: Namespace, reader: YamlReader, scenarios: list[Scenario], places: list[FilePosition]
) -> list[dict[str, Any]]:
    async with async_sandbox() as sandbox:
        async with async_open(args.path, reader, args.language) as folder:
            reach = Reach(copy := folder_copy(folder, scenarios))
        for scenario, place in zip(scenarios, places, strict=True):
            if name := unknown_entity(copy, reach, scenario):
                raise CannotRunError(place, f"{name} is not known here; give it a state under `states`")
        job = Job([scenario_play(copy, reach, each) for each in scenarios])
        renderer, secrets = Renderer(copy.home, args.language, reader.secrets), reader.secrets.labelled
        wordings = (PlayWording(renderer, reach, play, secrets) for play in job.plays)
        return [
            next(wordings).simulation(job, each) async for each in sandbox.async_play(job, _show_progress)
        ]


def _show_progress(done: float) -> None:
    if sys.stderr.isatty():
        print(f"{done:4.0%}\r" if done < 1 else "    \r", end="", file=sys.stderr, flush=True)


def scenario_lines(scenarios: list[dict[str, Any]], texts: Translations, style: str) -> Iterator[str]:
    """Yield a line for each scenario. One that failed also gets its failures and the timeline up to them."""
    for each in scenarios:
        place, details = (
            FilePosition(each["file"], each["line"]),
            [] if each["passed"] else list(_details(each, texts)),
        )
        if style == "github" and details:
            yield output.annotation("error", each["name"], Notice(place, "\n".join(details)))
        else:
            verdict = texts["cli_scenario_passed" if each["passed"] else "cli_scenario_failed"]
            yield output.notice_line(verdict, Notice(place, each["name"]))
            yield from (f"  {output.escaped(line)}" for line in details)
    passed = sum(each["passed"] for each in scenarios)
    yield texts["cli_scenarios"].format(passed=passed, failed=len(scenarios) - passed)


def _details(scenario: dict[str, Any], texts: Translations) -> Iterator[str]:
    yield from scenario["failures"]
    end = next(iter(scenario["failed_at"]), None)
    timeline = [each for each in scenario["timeline"] if end is None or each["seconds"] <= end]
    shown = timeline[-_SHOWN_ENTRIES:] if end is not None else timeline[:_SHOWN_ENTRIES]
    yield from ["| …"] * (timeline[:1] != shown[:1])
    yield from (f"| {each['seconds']:7.1f} s  {each['message']}" for each in shown)
    yield from (f"= {texts['cli_not_simulated']}: {each}" for each in scenario["not_simulated"])
