// The card's wording. A list from the integration is `{items, more}`: its start, and how much is left out.

const TITLES = {
  busy_loop: "Repeats without a pause",
  chained_conflict: "A change is undone at once",
  conflict: "Conflict",
  idle_trigger: "A trigger does nothing",
  impossible_condition: "Conditions can never hold",
  impossible_state: "A state that never occurs",
  loop: "Loop",
  race: "The result depends on the order",
  self_trigger: "Starts itself again",
  stale_after_delay: "Out of date after a wait",
  trigger_id_collision: "Two triggers share an ID",
  unknown_trigger_id: "Unknown trigger ID",
};

export const title = (type) => TITLES[type] ?? capital(type.replaceAll("_", " "));

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const total = (list) => list.items.length + list.more;

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const more = (list) => list.more > 0 && `${list.more.toLocaleString("en")} more`;

/** "a, b and 3 more", as an array, so that the items can be elements. */
export function listing(list, word = "and", show = (item) => item) {
  const parts = [...list.items.map(show), more(list)].filter(Boolean);
  return parts.map((part, index) => [index > 0 && (index < parts.length - 1 ? ", " : ` ${word} `), part]);
}

/** A moment, as the user's profile asks for it. */
export function moment(iso, hass) {
  const { language, time_format: format, time_zone: zone } = hass.locale;
  return new Date(iso).toLocaleString(language, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    hourCycle: { 12: "h12", 24: "h23" }[format],
    timeZone: zone === "server" ? hass.config.time_zone : undefined,
  });
}

/** A lost connection rejects with a bare number, or with the error one level down. */
export const failure = (error) => error?.message ?? error?.error?.message ?? "Home Assistant did not answer.";
