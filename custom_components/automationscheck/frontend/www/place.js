// Where the user was in the card, kept with the page's entry in the history so that Back leads there.

const KEY = "automationscheck";

export const kept = () => history.state?.[KEY] ?? {};

export const keep = (changes) => history.replaceState({ ...history.state, [KEY]: { ...kept(), ...changes } }, "");

// A search belongs to the card that it was made in, and ends with a reload.
const owner = (config) => `search ${performance.timeOrigin} ${JSON.stringify(config)}`;

export const keptSearch = (config) => kept()[owner(config)];

export const keepSearch = (config, entityId) => keep({ [owner(config)]: entityId });
