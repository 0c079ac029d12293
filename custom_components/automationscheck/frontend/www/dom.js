// Builds elements. Strings only ever become text nodes, so no name is read as HTML.

/** `attributes` may hold listeners such as `onclick`. Empty attributes and children are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Replaces the children. The keyboard focus stays on the element that has the same `data-key`. */
export function fill(parent, ...children) {
  const active = parent.getRootNode().activeElement;
  const key = parent.contains(active) ? active.dataset.key : undefined;
  const index = key && allKeyed(parent, key).indexOf(active);
  parent.replaceChildren(...present(children));
  if (key) allKeyed(parent, key)[index]?.focus({ preventScroll: true });
}

const allKeyed = (parent, key) => [...parent.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];

export const keyed = (parent, key) => allKeyed(parent, key)[0];

export const icon = (name) => h("ha-icon", { icon: `mdi:${name}`, "aria-hidden": "true" });

export const button = (label, key, onclick, className = "action") =>
  h("button", { type: "button", class: className, "data-key": key, onclick }, label);

/** A name that leads to its editor, or plain text if it has none. The frontend follows the link, and notes the way back. */
export function editorLink(name, address) {
  return address ? h("a", { href: address, "data-key": address }, name) : name;
}

export const linked = (spans) => spans.map(({ text, link }) => editorLink(text, link));

const present = (children) => children.flat(Infinity).filter(Boolean);
