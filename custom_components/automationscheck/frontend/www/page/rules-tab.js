// The tab with each house rule's verdict and its story.

/** @import { Host, Overview } from "./types.js" */

import { editorLink, h, icon } from "../dom.js";
import { t } from "../words.js";
import { address } from "./address.js";
import { Answer, actions, card, linkAction, quiet } from "./elements.js";

const SETTINGS = "/config/integrations/integration/automationscheck";
const LOOKS = {
  broken: ["error", "alert-circle"],
  unknown: ["warning", "help-circle"],
  holds: ["clear", "check-circle"],
};

/** @typedef {{name: string, description: string, verdict: keyof LOOKS, message: string, findings: string[]}} Rule */

export class RulesTab {
  #rules = new Answer();
  element = h(
    "div",
    { class: "stack narrow" },
    card(t("rules"), quiet(t("rules_intro")), actions(linkAction(t("rule_add"), SETTINGS))),
    this.#rules.element,
  );
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.#rules.element.classList.add("stack");
  }

  /**
   * @param {URLSearchParams} _query
   * @param {Overview} overview
   */
  show(_query, overview) {
    const headlines = Object.values(overview.groups).flatMap((group) => group.items);
    const titles = new Map(headlines.map(({ id, title }) => [id, title]));
    const rules = async () => {
      /** @type {{rules: Rule[]}} */
      const answer = await this.#host.ask("rules", { latest: true });
      return answer.rules.length ? answer.rules.map((each) => rule(each, titles)) : card(null, quiet(t("rules_empty")));
    };
    this.#rules.load(rules, [overview.last_check, [...titles.keys()]], false);
  }
}

/**
 * @param {Rule} rule
 * @param {Map<string, string>} titles The title of each finding, by its id.
 */
function rule({ name, description, verdict, message, findings }, titles) {
  const [colour, iconName] = LOOKS[verdict];
  const heading = h(
    "div",
    { class: "text" },
    h("h2", {}, name),
    h("div", { class: "verdict" }, t(`verdict_${verdict}`)),
  );
  const link = (/** @type {string} */ id) =>
    h("li", {}, editorLink(titles.get(id), address("findings", { finding: id })));
  return card(
    null,
    h("div", { class: `status rule ${colour}` }, icon(iconName), heading),
    quiet(description),
    h("p", { class: "story" }, message),
    findings.length > 0 && h("ul", {}, findings.map(link)),
  );
}
