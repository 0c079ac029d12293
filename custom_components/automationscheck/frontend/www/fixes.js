// The fixes for the open finding. Apply stands under each diff, so nothing is saved unseen.

import { button, fill, h } from "./dom.js";
import { failure, t } from "./words.js";

const MARKS = { "+": "added", "-": "removed", "@": "quiet" };

export class Fixes {
  element = h("div", { class: "fixes", "aria-live": "polite" });
  #host;
  #findingId;
  #applying = false;

  /** `host` has `ask` and `applied`. */
  constructor(host, findingId) {
    this.#host = host;
    this.#findingId = findingId;
  }

  async load() {
    fill(this.element, h("p", { class: "quiet" }, t("working_out")));
    const content = await this.#host.ask("propose_fixes", { finding_id: this.#findingId }).then(
      ({ fixes }) => (fixes.length ? fixes.map((fix) => this.#fix(fix)) : h("p", { class: "quiet" }, t("no_fix"))),
      (error) => h("p", { class: "problem" }, failure(error)),
    );
    fill(this.element, h("h4", {}, t("fixes")), content);
  }

  #fix(fix) {
    const problem = h("p", { class: "problem", role: "alert" });
    const apply = button(t("apply"), `apply:${fix.id}`, () => this.#apply(fix, apply, problem));
    return h(
      "div",
      { class: "entry fix" },
      h("div", { class: "headline" }, fix.title),
      fix.description && h("p", {}, fix.description),
      fix.diff && diff(fix.diff),
      fix.can_apply ? h("div", { class: "actions" }, apply) : h("p", { class: "quiet" }, fix.reason),
      problem,
    );
  }

  async #apply(fix, apply, problem, stop = false) {
    if (this.#applying) return;
    const busy = (applying) => {
      this.#applying = applying;
      apply.setAttribute("aria-disabled", applying);
      apply.textContent = t(applying ? "applying" : "apply");
    };
    busy(true);
    fill(problem);
    await this.#host
      .ask("apply_fix", { finding_id: this.#findingId, fix_id: fix.id, stop_running: stop })
      .then(this.#host.applied, (error) => refused(problem, error, () => this.#apply(fix, apply, problem, true)));
    busy(false);
  }
}

export function diff(whole) {
  const line = (text) => h("span", { class: /^(\+{3}|-{3}) /.test(text) ? "quiet" : MARKS[text[0]] }, `${text}\n`);
  return h("pre", { tabindex: "0" }, whole.trimEnd().split("\n").slice(1).map(line));
}

/** Says why a write was refused. If it would have ended a run, the user chooses between that and waiting. */
export function refused(problem, error, stopAndRetry) {
  if (error?.translation_key !== "running") return fill(problem, failure(error));
  const choices = [
    button(t("let_it_finish"), "let-it-finish", () => fill(problem)),
    button(t("stop_running"), "stop-running", stopAndRetry),
  ];
  fill(problem, t("running", error.translation_placeholders), h("span", { class: "actions" }, choices));
}

/** The latest fixes and saves, wherever they were made. */
export function undos(list, host) {
  const row = (undo) =>
    h("div", { class: "status" }, h("span", { class: "text" }, t("applied", undo)), undoButton(undo, host));
  return list.slice(0, 3).map(row);
}

export function undoButton({ id }, host) {
  const undo = (stop) => host.ask("undo_fix", { undo_id: id, stop_running: stop }).then(host.applied);
  return button(t("undo"), `undo:${id}`, () => host.attempt(undo));
}

/** Runs `work`, and says in `problem` why it was refused. `work` is told whether it may end a run. */
export async function attempt(problem, work, stop = false) {
  fill(problem);
  await work(stop).catch((error) => {
    refused(problem, error, () => attempt(problem, work, true));
    problem.scrollIntoView({ block: "nearest" });
  });
}
