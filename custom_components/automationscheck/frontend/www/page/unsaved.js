// Keeps a draft and a scenario through a reload, until the browser's tab is closed. Neither belongs in an address.

/** @type {(name: string) => any} */
export const recall = (name) => JSON.parse(sessionStorage.getItem(`automationscheck.${name}`) ?? "null");

/** @type {(name: string, value: unknown) => void} */
export const remember = (name, value) => sessionStorage.setItem(`automationscheck.${name}`, JSON.stringify(value));
