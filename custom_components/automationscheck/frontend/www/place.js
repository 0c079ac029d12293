// Where the user was in the card, kept with the page's entry in the history so that Back leads there.

const KEY = "automationscheck";

export const kept = () => history.state?.[KEY] ?? {};

export const keep = (changes) => history.replaceState({ ...history.state, [KEY]: { ...kept(), ...changes } }, "");
