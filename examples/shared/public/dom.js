export const byId = (id) => document.getElementById(id);

/** An element. Strings among its children become text nodes, so nothing that they contain is read as HTML. */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function dollars(amount) {
  const digits = amount > 0 && amount < 0.1 ? 3 : 2;
  return `$${amount.toFixed(digits)}`;
}

/** Resolves to the response, or rejects with the server's own message. */
export async function api(path, { body, ...options } = {}) {
  const response = await fetch(`/api/${path}`, {
    ...options,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}
