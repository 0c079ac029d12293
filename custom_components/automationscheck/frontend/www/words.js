// The card's words come from the integration's catalogue.
// A list from the integration is `{items, more}`: its start, and how much is left out.

let catalogue = { language: "en", texts: {} };

export const language = () => catalogue.language;

export async function loadTexts(connection) {
  catalogue = await connection.sendMessagePromise({ type: "automationscheck/texts" });
}

/** A text as an array, so that what fills its placeholders can be elements. */
export function parts(key, values = {}) {
  const { texts } = catalogue;
  const template = (values.count === 1 && texts[`${key}_one`]) || texts[key] || "";
  const shown = (value) => (typeof value === "number" ? value.toLocaleString(language()) : value);
  return template.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? shown(values[part]) : part));
}

export const t = (key, values = {}) => parts(key, values).flat(Infinity).filter(Boolean).join("");

export const total = (list) => list.items.length + list.more;

export const more = (list) => list.more > 0 && t("more", { count: list.more });

export const andMore = (list) => t("and_more", { count: list.more });

/** "a, b and 3 more", as an array, so that the items can be elements. */
export function listing(list, word = "and", show = (item) => item) {
  const all = [...list.items.map(show), more(list)].filter(Boolean);
  return all.map((part, index) => [index > 0 && (index < all.length - 1 ? ", " : ` ${t(word)} `), part]);
}

/** A moment in the home's time zone, which is also the zone of the times in the integration's sentences. */
export function moment(iso, hass) {
  const { language, time_format: format } = hass.locale;
  return new Date(iso).toLocaleString(language, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    hourCycle: { 12: "h12", 24: "h23" }[format],
    timeZone: hass.config.time_zone,
  });
}

// These errors name an id, which the user has never seen.
const STALE = { unknown_finding: "finding_gone", unknown_fix: "fix_gone", unknown_undo: "undo_gone" };

/** A lost connection rejects with a bare number, or with the error one level down. */
export const failure = (error) =>
  t(STALE[error?.translation_key]) || (error?.message ?? error?.error?.message ?? t("no_answer"));
