// The lines at the top of the card, and what was left unchecked.

import { editorLink, h, icon } from "./dom.js";
import { andMore, listing, moment, t, total } from "./words.js";

const SENSOR = "sensor.automationscheck_findings";

export function summary(overview, hass) {
  const failed = overview.failed && h("p", { class: "problem" }, t("failed"));
  if (overview.status !== "ready") {
    return failed || status("note", "timer-sand", t(overview.status));
  }
  const { groups, checked, skipped, partly_checked: partly, unresolved_steps: unresolved } = overview;
  const found = ["error", "warning", ...(overview.show_notes ? ["note"] : [])].filter((name) => total(groups[name]));
  const extent = [
    t("checked", { count: checked, time: moment(overview.last_check, hass) }),
    total(partly) > 0 && t("partly", { count: total(partly) }),
    total(skipped) ? t("skipped", { count: total(skipped) }) : t("none_skipped"),
    unresolved > 0 && t("unknown_targets", { count: unresolved }),
  ]
    .filter(Boolean)
    .join(" ");
  const counts = listing({ items: found.map((name) => t(`count_${name}`, { count: total(groups[name]) })), more: 0 });
  const clear = t(total(groups.ignored) ? "nothing_new" : "clear");
  return [
    found.length ? status(found[0], "alert-decagram", counts, extent) : status("clear", "check-circle", clear, extent),
    failed,
  ];
}

/** The sensor, under whatever entity id the user gave it. */
export function sensorId(entities) {
  const isOurs = ({ platform, entity_id: id }) => platform === "automationscheck" && id.startsWith("sensor.");
  return Object.values(entities).find(isOurs)?.entity_id ?? SENSOR;
}

/** All that users other than administrators see. */
export function tally(state) {
  if (state === "unknown") return status("note", "timer-sand", t("waiting"));
  if (!/^\d+$/.test(state)) return status("note", "timer-sand", t("stopped"));
  if (state === "0") return status("clear", "check-circle", t("no_findings"));
  return status("warning", "alert-decagram", t("findings", { count: Number(state) }), t("for_administrators"));
}

/** The list of what was not checked, if there is any. */
export function coverage({ skipped, partly_checked: partly, unresolved, links }) {
  const rows = (list) => [
    list.items.map((item) =>
      h("li", {}, editorLink(item.name, links[item.entity_id]), h("div", { class: "quiet" }, item.reason)),
    ),
    list.more > 0 && h("li", { class: "quiet" }, andMore(list)),
  ];
  if (![skipped, partly, unresolved].some(total)) return null;
  return h("ul", { class: "inset spaced" }, rows(skipped), rows(partly), rows(unresolved));
}

function status(className, iconName, headline, detail) {
  const lines = [h("div", { class: "headline" }, headline), detail && h("div", { class: "quiet" }, detail)];
  return h("div", { class: `status ${className}` }, icon(iconName), h("div", { class: "text" }, lines));
}
