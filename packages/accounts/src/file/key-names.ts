import { invalid, quote } from "@understudy/core/internal";

/** What is left of a name however it was typed: `api_url`, `API-URL` and `apiUrl` are one key. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

export function matchName<Name extends string>(typed: string, names: readonly Name[]): Name | undefined {
  const bare = bareName(typed);
  return names.find((name) => bareName(name) === bare);
}

/** The fields of `table` that are among `names`, under those spellings. Throws when one is there twice. */
export function knownFields(
  table: object,
  names: readonly string[],
  onUnknown?: (key: string) => void,
): Record<string, unknown> {
  const byBareName = new Map(names.map((name) => [bareName(name), name]));
  const fields: Record<string, unknown> = {};
  const typedAs = new Map<string, string>();
  for (const [key, value] of Object.entries(table)) {
    const name = byBareName.get(bareName(key));
    if (name === undefined) {
      onUnknown?.(key);
      continue;
    }
    const earlier = typedAs.get(name);
    if (earlier !== undefined) throw invalid(`${quote(earlier)} and ${quote(key)} are the same key. Remove one.`);
    typedAs.set(name, key);
    fields[name] = value;
  }
  return fields;
}
