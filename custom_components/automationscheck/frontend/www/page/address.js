// The page's address holds the tab and what is chosen in it, so both survive a reload and Back.

const ROOT = "/automationscheck";

/** @typedef {Record<string, string | string[] | null | undefined>} Choices */

export const isOnThePage = () => `${location.pathname}/`.startsWith(`${ROOT}/`);

export const currentTab = () => location.pathname.split("/")[2];

export const currentQuery = () => new URLSearchParams(location.search);

/**
 * Returns the address of a tab. An empty choice is left out.
 * @param {string} tab
 * @param {Choices} choices
 * @param {URLSearchParams} query The choices to start from.
 */
export function address(tab, choices = {}, query = new URLSearchParams()) {
  for (const [name, values] of Object.entries(choices)) {
    query.delete(name);
    for (const value of [values].flat()) if (value) query.append(name, value);
  }
  return `${ROOT}/${tab}${query.size ? `?${query}` : ""}`;
}

/**
 * Goes to an address as the frontend does, without loading the page again.
 * @param {string} to
 * @param {boolean} replace Whether Back passes over the present address.
 */
export function go(to, replace = false) {
  if (replace) history.replaceState(history.state, "", to);
  else history.pushState(null, "", to);
  window.dispatchEvent(new CustomEvent("location-changed", { detail: { replace } }));
}

/**
 * Changes some choices of the present tab, and keeps the others.
 * @param {Choices} choices
 * @param {boolean} replace
 */
export const choose = (choices, replace = false) => go(address(currentTab() ?? "", choices, currentQuery()), replace);

/** @param {string} entityId */
export const askAbout = (entityId) => go(address("entity", { entity: entityId }));
