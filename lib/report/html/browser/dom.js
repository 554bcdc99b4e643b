/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * Makes an element. Users' text enters the page only through here, as text nodes.
 * @param {string} name @param {Record<string, unknown>} attributes @param {...(Node | string)} children
 */
export function make(name, attributes, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(key, String(value));
  node.append(...children);
  return node;
}
