// What changes an entity or a device, what it triggers, what reads it and where it is shown.

/** @import { Host } from "./types.js" */

import { editorLink, h } from "../dom.js";
import { explanation } from "../explorer.js";
import { t } from "../words.js";
import { askAbout } from "./address.js";

/**
 * @param {Host} host
 * @param {string} id An entity id or a device id.
 */
export async function uses(host, id) {
  const answer = await host.ask("explain", { [id.includes(".") ? "entity_id" : "device_id"]: id, disabled: true });
  const page = (/** @type {{message: string, url: string}} */ { message, url }) =>
    h("li", { class: "entry" }, editorLink(message, url));
  const pages = h("ul", { class: "spaced" }, answer.shown_on.map(page));
  const shown = answer.shown_on.length > 0 && h("div", { "data-part": "shown" }, h("h4", {}, t("shown_on")), pages);
  return explanation(id, answer, null, askAbout, shown);
}
