// A search box for entities. Home Assistant's own picker is not public, nor loaded on a dashboard.

import { fill, h } from "./dom.js";
import { t } from "./words.js";

const SHOWN = 8;

export class Picker {
  #input = h("input", {
    type: "text",
    role: "combobox",
    "aria-controls": "matches",
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: () => this.#search(),
    onkeydown: (event) => this.#key(event),
    onblur: () => this.#offer(null),
  });
  // Pressing an option must not blur the box, which would remove the option before its click.
  #list = h("ul", { id: "matches", role: "listbox", onmousedown: (e) => e.preventDefault() });
  #none = h("p", { class: "quiet", role: "status" });
  element = h("div", { class: "picker" }, this.#input, this.#list, this.#none);
  #states;
  #pick;
  #matches = [];
  #active = 0;

  /** `states` returns the current states; `pick` is called with an entity id. */
  constructor(states, pick) {
    this.#states = states;
    this.#pick = pick;
  }

  /** Again after each check, since the language may have changed. */
  label() {
    this.#input.placeholder = t("search");
    this.#input.setAttribute("aria-label", t("entity"));
    this.#list.setAttribute("aria-label", t("entities"));
  }

  #search() {
    const matches = search(this.#states(), this.#input.value);
    this.#offer(matches?.slice(0, SHOWN));
    if (matches?.length > SHOWN) fill(this.#none, t("more_matches", { count: matches.length - SHOWN }));
  }

  #key(event) {
    const { length } = this.#matches;
    const move = { ArrowDown: 1, ArrowUp: length - 1 }[event.key];
    if (!length || event.isComposing) return;
    if (move !== undefined) this.#highlight(this.#matches, (this.#active + move) % length);
    else if (event.key === "Enter") this.#choose(this.#matches[this.#active]);
    else if (event.key === "Escape") this.#offer(null);
    else return;
    event.preventDefault();
  }

  #choose({ id }) {
    this.#input.value = "";
    this.#offer(null);
    this.#pick(id);
  }

  #offer(matches) {
    this.#highlight(matches ?? [], 0);
    fill(this.#none, matches?.length === 0 && t("no_match"));
  }

  #highlight(matches, active) {
    this.#matches = matches;
    this.#active = active;
    const option = (match, index) =>
      h(
        "li",
        { id: `match-${index}`, role: "option", "aria-selected": index === active, onclick: () => this.#choose(match) },
        h("div", {}, match.name),
        h("div", { class: "quiet" }, match.id),
      );
    fill(this.#list, this.#matches.map(option));
    this.#input.setAttribute("aria-expanded", this.#matches.length > 0);
    this.#input.setAttribute("aria-activedescendant", this.#matches.length ? `match-${active}` : "");
  }
}

export const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Entities that contain every word. Automations come last: they are often named after what they switch. */
function search(states, text) {
  const query = folded(text.trim());
  if (!query) return null;
  const words = query.split(/\s+/);
  const matches = [];
  for (const [id, state] of Object.entries(states)) {
    const name = String(state.attributes.friendly_name ?? id);
    const plain = folded(name);
    if (!words.every((word) => plain.includes(word) || id.includes(word))) continue;
    const own = `${plain} ${id}`.split(/[^\p{L}\p{N}]+/u);
    const ways = [
      id === query || plain === query,
      words.includes(id.split(".")[0]),
      plain.startsWith(query),
      words.every((word) => own.some((each) => each.startsWith(word))),
      true,
    ];
    matches.push({ id, name, rank: 2 * ways.indexOf(true) + id.startsWith("automation.") });
  }
  return matches.sort((a, b) => a.rank - b.rank || a.name.length - b.name.length);
}
