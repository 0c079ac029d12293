"""Puts the child's results into words, and hides the secrets in them."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..engine.config.walk import mapped
from ..engine.logic.formulas import Var
from ..engine.model.home import Routine, Source
from ..engine.model.messages import Argument, NamedTarget, RunError, Text, Value, listing, text
from ..engine.model.trace import RunTrace, TraceStep, entity_in
from ..redaction.patterns import DISTINCT, HIDDEN, contains
from ..render.message_arguments import ArgumentRenderer
from ..render.phrases.values import Verbatim
from ..render.renderer import Renderer
from ..render.rich_text import shorten
from ..render.run_outcome import TraceReader
from .job import Job, Play
from .not_simulated import not_simulated
from .reach import Reach

_LONGEST_VALUE = 500
_KINDS = {"condition": "condition", "dropped": "dropped", "error": "error"}


class PlayWording:
    """Words the result of one play. Its methods block."""

    def __init__(
        self, renderer: Renderer, reach: Reach, play: Play, secrets: Iterable[tuple[Any, str]] = ()
    ) -> None:
        """`secrets` are hidden wherever they turn up, besides those of the automations that ran."""
        self._renderer, self._reach, self._play = renderer, reach, play
        self._words: dict[tuple[str, ...], ArgumentRenderer] = {}
        holds_a_code = self.words().redactor.holds_a_code
        given = ((name, values.get("state")) for name, values in play.given.items())
        states = (*((name, each.state) for name, each in play.copy.states.items()), *given)
        # A run can read a code from an entity, also one that an earlier run has put there.
        self._hidden = {str(state): HIDDEN for name, state in states if holds_a_code(name)}
        self._hidden |= {str(value): label for value, label in secrets}

    def words(self, *entity_ids: str | None) -> ArgumentRenderer:
        """Return the renderer that hides the secrets of the sources of these entities."""
        sources = self._reach.sources
        key = tuple(sorted({each for each in entity_ids if each and each in sources}))
        if key not in self._words:
            self._words[key] = self._renderer.words([sources[each] for each in key], {}, of_runs=True)
        return self._words[key]

    def simulation(self, job: Job, result: dict[str, Any]) -> dict[str, Any]:
        """Return the response of `simulate`."""
        timeline = [worded for entry in result["entries"] if (worded := self._entry(entry))]
        failures = list(map(self._failure, result["failures"]))
        if result["runaway"] is not None:
            failures.append(self.runaway(result))
        changed = result["changed"].items()
        return {
            "passed": not failures,
            "failures": failures,
            "failed_at": [round(each["seconds"], 3) for each in result["failures"]],
            "runaway": result["runaway"] is not None,
            "timeline": timeline,
            "states": {self._name(name): self._shown(each, "", each["values"][""]) for name, each in changed},
            "not_simulated": self.sentences(not_simulated(job, self._play, self._reach, result)),
        }

    def sentences(self, remarks: Iterable[tuple[Text, Iterable[str]]]) -> list[str]:
        """Word each remark, which comes with the entities that it is about."""
        return list(dict.fromkeys(self.words(*about).plain(remark) for remark, about in remarks))

    def runaway(self, result: dict[str, Any]) -> str:
        """Return the sentence that says which runs did not end."""
        routines = listing(map(self._who, result["runaway"]))
        remark = (
            text("sim_runaway", routines=routines) if result["runaway"] else text("sim_runaway_templates")
        )
        return self.words(*result["runaway"]).plain(remark)

    def lane_name(self, entity_id: str) -> dict[str, str]:
        """Return the `entity_id` and the `name` of an entity that any of the play's sources may command."""
        words = self.words(*(name for part in self._play.parts for name in part.provides))
        shown = words.redactor.entity(entity_id) or words.redactor.name(entity_id)
        return {"entity_id": shown, "name": words.plain(NamedTarget(entity_id))}

    def state(self, entry: dict[str, Any]) -> str:
        """Return the state in an entry of a lane, or what to show in its place."""
        return str(self._shown(entry, "", entry["state"]))

    def _name(self, entity_id: str) -> str:
        return self.words(entity_id).redactor.name(entity_id)

    def _who(self, entity_id: str | None) -> Argument:
        source = self._reach.sources.get(entity_id or "")
        return source if isinstance(source, Routine) else NamedTarget(entity_id) if entity_id else None

    def _words_of(self, entry: dict[str, Any]) -> ArgumentRenderer:
        return self.words(entry["entity_id"], *entry["behind"])

    def _entry(self, entry: dict[str, Any]) -> dict[str, Any] | None:
        kind, entity_id, more = entry["kind"], entry["entity_id"], dict[str, Any]()
        if kind == "call":
            more, message = self.call(entry, "sim_call" if entity_id else "sim_user_call")
        elif kind == "run":
            cause = entity_in(entry["source"])
            key = "sim_run_by" if cause in self._play.copy.home.entities else "sim_run"
            message = text(key, routine=self._who(entity_id), entity=NamedTarget(cause or ""))
        elif kind == "change":
            message = listing(self._changes(entry), "space")
        elif kind == "error":
            message = text("sim_call_failed", action=entry["action"], error=RunError("", entry["error"]))
        elif ending := self._ending(entry):
            kind, message = ending
        else:
            return None
        return {"seconds": round(entry["seconds"], 3), "kind": kind, **self.said(entry, message), **more}

    def said(self, entry: dict[str, Any], message: Argument) -> dict[str, Any]:
        """Return the `entity_id` and the `message` of an entry."""
        return {
            "entity_id": entry["entity_id"] and self._name(entry["entity_id"]),
            "message": self._without_hidden(self._words_of(entry).plain(message)),
        }

    def call(self, entry: dict[str, Any], key: str) -> tuple[dict[str, Any], Argument]:
        """Return the keys that a call adds to an entry, and its message under this translation key."""
        redactor = self._words_of(entry).redactor
        data = redactor.run_data(entry["data"])
        if any(map(redactor.holds_a_code, entry["targets"])):
            data = dict.fromkeys(data, HIDDEN)
        data = mapped(data, self._short_and_safe)
        action = redactor.text(entry["action"], "action")
        what: Argument = Verbatim(action)
        if entry["targets"]:
            what = text("sim_on_targets", action=what, targets=listing(map(NamedTarget, entry["targets"])))
        if data:
            written = ", ".join(f"{name}: {value}" for name, value in data.items())
            what = text("with_detail", text=what, detail=Verbatim(written))
        targets = [redactor.entity(each) or each for each in entry["targets"]]
        message = text(key, routine=self._who(entry["entity_id"]), call=what)
        return {"action": action, "targets": targets, "data": data}, message

    def _short_and_safe(self, value: Any) -> Any:
        if isinstance(value, bool) or value is None:
            return value
        shown = self._without_hidden(str(value))
        return value if shown == str(value) and not isinstance(value, str) else shorten(shown, _LONGEST_VALUE)

    def _without_hidden(self, written: str) -> str:
        for secret, label in self._hidden.items():
            if (
                len(secret) >= DISTINCT
                and secret not in ("unavailable", "unknown")
                and contains(written.casefold(), secret.casefold())
            ):
                return written.replace(secret, label) if secret in written else label
        return written

    def _shown(self, entry: dict[str, Any], attribute: str, value: Any) -> Any:
        """Return an entity's new state or attribute, or what to show in its place."""
        redactor, entity_id = self._words_of(entry).redactor, entry["entity_id"]
        is_known = value in ("on", "off") or value in (self._renderer.names.catalog.states(entity_id) or ())
        label = redactor.value(Value(Var(entity_id, attribute), value), is_known=is_known)
        shown = label or (value if is_known else self._short_and_safe(redactor.run_data(value)))
        if shown != value and not is_known:
            self._hidden.setdefault(str(value), str(shown))
        return shown

    def _value(self, entry: dict[str, Any], attribute: str, value: Any) -> Argument:
        shown = self._shown(entry, attribute, value)
        return Value(Var(entry["entity_id"], attribute), value) if shown == value else Verbatim(str(shown))

    def _changes(self, entry: dict[str, Any]) -> Iterator[Text]:
        for attribute, value in entry["values"].items():
            what, shown = Var(entry["entity_id"], attribute), self._value(entry, attribute, value)
            yield text("sim_attribute" if attribute else "sim_change", what=what, value=shown)

    def _ending(self, entry: dict[str, Any]) -> tuple[str, Argument] | None:
        """Return the kind and the message for a run with a hitch, or None if that is not worth telling."""
        routine: Source | None = self._reach.sources.get(entry["entity_id"])
        if not isinstance(routine, Routine):
            return None
        steps = [TraceStep(*each) for each in entry["steps"]]
        trace = RunTrace("", "", 0, routine.config, entry["execution"], False, entry["error"], {}, steps)
        outcome = TraceReader(
            routine, trace, self._renderer.names.catalog, lambda name, _: entry["read"].get(name)
        ).outcome()
        kind, keys = _KINDS.get(outcome.name), {each.key for each in outcome.sentences}
        if entry["by_restart"] and outcome.name == "stopped":
            kind = "dropped"
        elif outcome.name == "ran" and keys & {"why_ran_idle", "why_no_option"}:
            kind = "condition"
        elif "why_excused" in keys:
            kind = "error"
        sentences = listing(outcome.sentences, "space", len(outcome.sentences))
        return (kind, text("sim_outcome", routine=routine, outcome=sentences)) if kind else None

    def _failure(self, failure: dict[str, Any]) -> str:
        wrong = []
        for entity_id, attribute, wanted, found in failure["wrong"]:
            entry = {"entity_id": entity_id, "behind": failure["behind"]}
            entity = Verbatim(self._renderer.names.raw(NamedTarget(entity_id)))
            what = text("attribute_of", attribute=attribute, entity=entity) if attribute else entity
            values = (Verbatim(str(self._shown(entry, attribute, each))) for each in (wanted, found))
            wrong.append(
                text("sim_expected", what=what, **dict(zip(("wanted", "found"), values, strict=True)))
            )
        return self.words().plain(text("sim_failure", step=failure["step"], wrong=listing(wrong)))
