export type Headers = Readonly<Record<string, string | string[] | undefined>>;

/** These describe one connection, so they end at a proxy. */
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;

/** The headers that go on to the next hop, less those whose names match `dropped`. */
export function passedOn(headers: Headers, dropped?: RegExp): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !dropped?.test(name));
  return Object.fromEntries(kept.map(([name, value = ""]) => [name, [value].flat().join(", ")]));
}
