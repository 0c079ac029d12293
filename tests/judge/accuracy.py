"""Play generated homes through Home Assistant, and compare what happens with the findings.

Exits with 0 if, in each row, at most 1% of the alarms are false and at most 1% of the faults are missed,
and at least 99% of the warnings about time happen as told. With --fixes, no fix may do harm.
"""

import argparse
import asyncio
from collections import Counter
from dataclasses import dataclass
import json
import logging
import sys

from homeassistant.const import __version__
import yaml

from . import harm, stories, timed_homes
from .generate import generate
from .verdict import Verdict, compare, observe, watch

# Far from the seeds of the tests, so that the figures come from homes that nothing was tuned on.
FIRST = 1_000_000
LABELS = {False: "Plain entities and conditions", True: "With areas, scenes and templates"}


@dataclass
class Tally:
    alarms: int = 0
    false: int = 0
    faults: int = 0
    missed: int = 0

    def add(self, verdict: Verdict) -> None:
        self.alarms += verdict.alarms
        self.false += len(verdict.false)
        self.faults += verdict.faults
        self.missed += len(verdict.missed)

    @property
    def good(self) -> bool:
        return self.false * 100 <= self.alarms and self.missed * 100 <= self.faults

    def row(self, label: str) -> str:
        real, found = _share(self.false, self.alarms), _share(self.missed, self.faults)
        return f"| {label} | {self.alarms:,} | {real} | {self.faults:,} | {found} |"


def _share(wrong: int, total: int) -> str:
    """Rounded down, so that only a clean result reads 100%."""
    return f"{(total - wrong) * 1000 // total / 10:g}%" if total else "-"


async def measure(seeds: range, *, rich: bool, show: bool, seen: bool) -> Tally:
    tally = Tally()
    for seed in seeds:
        description = generate(seed, rich=rich)
        verdict = await watch(description) if seen else compare(*await observe(description))
        tally.add(verdict)
        if verdict.false or verdict.missed:
            kind = "Rich" if rich else "Plain"
            print(f"{kind} home {seed}: false alarms {verdict.false}; missed {verdict.missed}", flush=True)
            if show:
                print(yaml.safe_dump(description["config"], sort_keys=False))
    return tally


async def measure_stories(seeds: range, *, show: bool) -> bool:
    tally: Counter[tuple[str, bool]] = Counter()
    for seed in seeds:
        description = timed_homes.generate(seed)
        for finding, happened in await stories.judge(description):
            tally[finding.type, happened] += 1
            if not happened:
                print(
                    f"Timed home {seed}: {finding.type} of {[each.name for each in finding.routines]}",
                    flush=True,
                )
                if show:
                    print(yaml.safe_dump(json.loads(json.dumps(description["config"])), sort_keys=False))
    print(f"\n| {len(seeds):,} homes with a clock | Warnings | Happened as told |\n|---|---|---|")
    for kind in stories.CLAIMS:
        total = tally[kind, True] + tally[kind, False]
        print(f"| `{kind}` | {total:,} | {_share(tally[kind, False], total)} |")
    return sum(count for (_, happened), count in tally.items() if not happened) * 100 <= tally.total()


async def measure_fixes(seeds: range) -> bool:
    tally: Counter[tuple[str, bool]] = Counter()
    for seed in seeds:
        homes = {"Plain": generate(seed, rich=False), "Rich": generate(seed, rich=True)}
        for label, description in (homes | {"Timed": timed_homes.generate(seed)}).items():
            for kind, title, fault in await harm.judge(description, 4000 if label == "Timed" else 3):
                tally[kind, fault is None] += 1
                if fault:
                    print(f"{label} home {seed}: {title}: {fault}", flush=True)
    print(f"\n| {len(seeds):,} homes of each kind | Fixes | Did no harm |\n|---|---|---|")
    for kind in sorted({kind for kind, _ in tally}):
        total = tally[kind, True] + tally[kind, False]
        print(f"| `{kind}` | {total:,} | {_share(tally[kind, False], total)} |")
    return all(harmless for _, harmless in +tally)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/accuracy", description=__doc__, allow_abbrev=False)
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--plain", action="store_true", help="only homes with plain entities and conditions")
    only.add_argument("--rich", action="store_true", help="only homes with areas, scenes and templates")
    only.add_argument("--timed", action="store_true", help="only homes with delays, timers and run modes")
    only.add_argument("--fixes", action="store_true", help="play every offered fix, and look for harm")
    parser.add_argument(
        "--seen", action="store_true", help="judge what watching sees, not what checking finds"
    )
    parser.add_argument(
        "--first", type=int, default=FIRST, metavar="SEED", help=f"the first seed (default: {FIRST})"
    )
    parser.add_argument("--homes", type=_count, default=200, metavar="N", help="of each kind (default: 200)")
    parser.add_argument("--show", action="store_true", help="print each home that is misjudged")
    # The script acts on this one, by choosing the interpreter.
    parser.add_argument("--newest", action="store_true", help="use the newest Home Assistant, not the oldest")
    args = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)

    seeds = range(args.first, args.first + args.homes)
    print(f"Home Assistant {__version__}, seeds {seeds[0]} to {seeds[-1]}", flush=True)
    if args.fixes:
        return 0 if asyncio.run(measure_fixes(seeds)) else 1
    if args.timed:
        return 0 if asyncio.run(measure_stories(seeds, show=args.show)) else 1
    kinds = [args.rich] if args.plain or args.rich else [False, True]
    tallies = {rich: asyncio.run(measure(seeds, rich=rich, show=args.show, seen=args.seen)) for rich in kinds}
    print(f"\n| {args.homes:,} homes each | Alarms | Real | Faults | Found |\n|---|---|---|---|---|")
    for rich, tally in tallies.items():
        print(tally.row(LABELS[rich]))
    timed = args.plain or args.rich or args.seen or asyncio.run(measure_stories(seeds, show=args.show))
    return 0 if timed and all(tally.good for tally in tallies.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
