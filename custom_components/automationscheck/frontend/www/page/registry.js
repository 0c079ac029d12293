// Looks things up in the frontend's copy of the registries.

/** @import { Hass } from "./types.js" */

/** @type {(hass: Hass, entityId: string) => string} */
export const nameOf = (hass, entityId) => String(hass.states[entityId]?.attributes.friendly_name ?? entityId);

/** @type {(hass: Hass, entityId: string) => string | null | undefined} */
export function areaOf(hass, entityId) {
  const entity = hass.entities[entityId];
  return entity?.area_id ?? hass.devices[entity?.device_id ?? ""]?.area_id;
}

/** @type {(hass: Hass, areaId: string) => string[]} */
export const inArea = (hass, areaId) => Object.keys(hass.entities).filter((each) => areaOf(hass, each) === areaId);

/**
 * Returns a device's entities, without those for its configuration and diagnosis.
 * @type {(hass: Hass, deviceId: string) => string[]}
 */
export const ofDevice = (hass, deviceId) =>
  Object.values(hass.entities)
    .filter((entity) => entity.device_id === deviceId && !entity.entity_category)
    .map((entity) => entity.entity_id);

/**
 * Returns a state in the user's language.
 * @type {(hass: Hass, entityId: string, state: string) => string}
 */
export const stateName = (hass, entityId, state) =>
  hass.states[entityId] ? hass.formatEntityState(hass.states[entityId], state) : state;
