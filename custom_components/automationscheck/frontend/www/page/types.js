// The shapes that the page's modules share: Home Assistant's object, and the integration's replies.

/**
 * The parts of the frontend's `hass` object that the page uses.
 * @typedef {object} Hass
 * @property {Connection} connection
 * @property {(message: object) => Promise<any>} callWS
 * @property {Record<string, {state: string, attributes: Record<string, any>}>} states
 * @property {Record<string, RegistryEntity>} entities
 * @property {Record<string, {area_id: string | null}>} devices
 * @property {(state: object, value: string) => string} formatEntityState
 * @property {(fragment: string) => Promise<unknown>} loadFragmentTranslation
 */

/**
 * @typedef {object} Connection
 * @property {(listener: (event: any) => void, message: object, options: object) => Promise<() => Promise<void>>}
 *   subscribeMessage
 * @property {(type: string, listener: () => void) => void} addEventListener
 * @property {(type: string, listener: () => void) => void} removeEventListener
 */

/** @typedef {{entity_id: string, area_id?: string, device_id?: string, entity_category?: string}} RegistryEntity */

/** @typedef {"error" | "warning" | "note"} Severity */

/**
 * @typedef {object} Headline
 * @property {string} id
 * @property {string} type
 * @property {Severity} severity
 * @property {string} title
 * @property {{items: string[]}} names
 * @property {string[]} entity_ids
 * @property {boolean} can_be_excepted
 */

/**
 * Only `status` is there before the first check.
 * @typedef {object} Overview
 * @property {"ready" | "waiting" | "stopped"} status
 * @property {string} language
 * @property {string} last_check
 * @property {boolean} show_notes
 * @property {Record<string, {items: Headline[], more: number}>} groups
 * @property {{id: string, title: string, time: string, touched: string[]}[]} undos
 */

/**
 * What a tab gets from the page.
 * @typedef {object} Host
 * @property {() => Hass} hass
 * @property {(command: string, fields?: object) => Promise<any>} ask
 */

/**
 * One tab. `show` is called whenever the address or the findings have changed.
 * @typedef {object} Tab
 * @property {HTMLElement} element
 * @property {(query: URLSearchParams, overview: Overview) => void} show
 */

export {};
