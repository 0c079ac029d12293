// The list of findings, of which one can be open.

import { chain } from "./chain.js";
import { button, fill, h, icon, keyed, linked } from "./dom.js";
import { Fixes } from "./fixes.js";
import { coverage } from "./summary.js";
import { andMore, failure, t, total } from "./words.js";

const GROUPS = ["error", "warning", "note", "ignored"];
const ICONS = { error: "alert-circle", warning: "alert", note: "information-outline" };

export class Findings {
  element = h("div", { class: "findings" });
  #host;
  #overview;
  #unfolded;
  #openId;
  #returning;
  #followFocus = false;
  #details;
  #fixes;

  /** `host` has `ask`, `applied`, `attempt`, `explore`, `kept` and `keep`, and may have `moreActions`. */
  constructor(host) {
    this.#host = host;
    this.#unfolded = host.kept().unfolded ?? {};
    this.#openId = host.kept().openId;
    this.#returning = Boolean(this.#openId);
  }

  show(overview) {
    this.#overview = overview;
    const listed = Object.values(overview.groups ?? {}).flatMap((group) => group.items);
    if (listed.some(({ id }) => id === this.#openId)) this.#load();
    else if (overview.status === "ready") this.#openId = undefined;
    this.#render();
    if (this.#followFocus) this.element.querySelector(":focus")?.scrollIntoView({ block: "nearest" });
    this.#followFocus = false;
  }

  #toggle(id) {
    this.#openId = id === this.#openId ? undefined : id;
    this.#details = this.#fixes = undefined;
    this.#host.keep({ openId: this.#openId });
    if (this.#openId) this.#load();
    this.#render();
    keyed(this.element, id).scrollIntoView({ block: "nearest" });
  }

  async #load() {
    const id = this.#openId;
    const details = await this.#host.ask("finding", { finding_id: id }).catch((error) => ({ error }));
    if (id !== this.#openId) return;
    this.#details = details;
    this.#render();
    if (this.#returning) keyed(this.element, id)?.scrollIntoView({ block: "start" });
    this.#returning = false;
  }

  async #ignore(id, ignore) {
    // The finding is about to move, perhaps out of sight, so the focus goes to a neighbour.
    const rows = [...this.element.querySelectorAll(".row, .fold")];
    const index = rows.indexOf(keyed(this.element, id));
    (rows[index + 1] ?? rows[index - 1] ?? rows[index]).focus({ preventScroll: true });
    this.#followFocus = true;
    const close = () => {
      if (this.#openId === id) this.#openId = undefined;
      this.#host.keep({ openId: this.#openId });
      this.#render();
    };
    await this.#host.attempt(() => this.#host.ask("ignore", { finding_id: id, ignore }).then(close));
  }

  #render() {
    const overview = this.#overview;
    if (overview.status !== "ready") return fill(this.element);
    const groups = GROUPS.filter((name) => total(overview.groups[name]));
    const gaps = coverage(overview);
    fill(
      this.element,
      groups.map((name) => this.#group(name, overview.groups[name])),
      gaps && this.#section("gaps", t("not_checked"), false, () => gaps),
    );
  }

  #group(name, list) {
    const unfolded = name === "note" ? this.#overview.show_notes : name !== "ignored";
    return this.#section(name, t(`group_${name}`, { count: total(list) }), unfolded, () => [
      h("ul", {}, list.items.map((finding) => this.#finding(finding, name === "ignored"))),
      list.more > 0 && h("p", { class: "quiet inset" }, andMore(list)),
    ]);
  }

  #section(name, heading, byDefault, content) {
    const unfolded = this.#unfolded[name] ?? byDefault;
    const toggle = () => {
      this.#unfolded[name] = !unfolded;
      this.#host.keep({ unfolded: this.#unfolded });
      this.#render();
    };
    const fold = disclosure([h("span", { class: "text" }, heading)], name, unfolded, toggle, "fold");
    return h("section", { "data-group": name }, h("h3", {}, fold), unfolded && content());
  }

  #finding(finding, ignored) {
    const { id, severity, title, seen } = finding;
    const open = id === this.#openId;
    const text = h(
      "span",
      { class: "text" },
      h("span", { class: "headline" }, title),
      seen > 0 && h("span", { class: "seen" }, t("seen", { count: seen })),
    );
    const row = disclosure([icon(ICONS[severity]), text], id, open, () => this.#toggle(id), "row");
    return h("li", { class: `finding ${severity}` }, row, open && this.#body(finding, ignored));
  }

  #body(finding, ignored) {
    const details = this.#details;
    if (!details || details.error) {
      return h("p", { class: "quiet inset" }, details ? failure(details.error) : t("loading"));
    }
    const { places } = details;
    const ignore = () => this.#ignore(finding.id, !ignored);
    const showFixes = () => {
      this.#fixes = new Fixes(this.#host, finding.id);
      this.#fixes.load();
      this.#render();
    };
    return h(
      "div",
      { class: "body inset" },
      details.evidence.length > 0 && h("p", { class: "evidence" }, linked(details.evidence)),
      details.timeline.length > 0 ? timeline(details.timeline) : chain(finding, details.routes, this.#host),
      h("h4", {}, t("what_happens")),
      details.passages.map(passage),
      h("h4", {}, t("where")),
      h("ul", {}, places.items.map((item) => h("li", {}, linked(item.line)))),
      places.more > 0 && h("p", { class: "quiet" }, andMore(places)),
      h("h4", {}, t("fix")),
      h("p", {}, details.fix),
      this.#fixes?.element,
      h(
        "div",
        { class: "actions" },
        this.#host.moreActions?.(finding),
        details.fixable && button(t("show_fixes"), "fixes", showFixes),
        button(t(ignored ? "stop_ignoring" : "ignore"), "ignore", ignore),
      ),
    );
  }
}

function disclosure(content, key, open, toggle, className) {
  const element = button([content, icon(open ? "chevron-up" : "chevron-down")], key, toggle, className);
  element.setAttribute("aria-expanded", open);
  return element;
}

/** Its last moment is the fault. */
function timeline(moments) {
  const moment = ({ time, spans }) => h("li", {}, h("div", { class: "kind" }, time), h("div", {}, linked(spans)));
  return h("ol", { class: "timeline", "aria-label": t("timeline") }, moments.map(moment));
}

function passage({ spans, items, ordered }) {
  const list = h(ordered ? "ol" : "ul", {}, items.map((item) => h("li", {}, linked(item))));
  return h("div", { class: "passage" }, h("p", {}, linked(spans)), items.length > 0 && list);
}
