// Helpers for the local pages.

/** An element. Children that are strings stay text; `onclick` and the like are listeners; false and null are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style")
      Object.assign(node.style, value); // the security policy forbids style attributes
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

/** Replaces a node's children, by the same rules. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
}

/** Gets JSON from a relative address, or posts `body` to it. A refusal throws an Error with a `status`. */
export async function call(address, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, body === undefined ? {} : post);
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  const message = isJson ? (await response.json()).error : await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}
