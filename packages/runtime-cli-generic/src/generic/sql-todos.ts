/** A quoted text, a comment, a word, or one other character. */
const TOKEN = /'(?:[^']|'')*'|--[^\n]*|\w+|\S/g;
const MAX_QUERY_CHARACTERS = 100_000;

export type Todo = Readonly<Record<string, string>>;

/**
 * Copilot keeps its to-do list in a table of its own database, and tells nobody what is in it. This follows the plain
 * statements that its prompt teaches. Returns the list by id after `query`, or `undefined` if it changes none of it.
 */
export function todosAfter(before: ReadonlyMap<string, Todo>, query: string): Map<string, Todo> | undefined {
  if (query.length > MAX_QUERY_CHARACTERS) return undefined;
  // Each text becomes its number, so that no pattern can match inside one.
  const texts: string[] = [];
  const tokens = (query.match(TOKEN) ?? []).filter((token) => !token.startsWith("--"));
  const shape = tokens.map((token) =>
    token.startsWith("'") ? `$${texts.push(token.slice(1, -1).replaceAll("''", "'")) - 1}` : token.toLowerCase(),
  );
  const textOf = (token = ""): string => (token.startsWith("$") ? (texts[Number(token.slice(1))] ?? "") : token);
  const todos = new Map(before);
  /** `undefined` for a condition on anything but ids. */
  const idsWhere = (condition: string | undefined): string[] | undefined =>
    condition === undefined
      ? [...todos.keys()]
      : /^id (?:=|in \() ([$\w ,]+?)(?: \))?$/.exec(condition)?.[1]?.split(" , ").map(textOf);

  for (const statement of shape.join(" ").split(";")) {
    const [head = "", condition] = statement.trim().split(" where ");
    const [, columns, rows = ""] = /^insert (?:or \w+ )?into todos \( ([\w ,]+) \) values \( (.+) \)$/.exec(head) ?? [];
    for (const row of columns ? rows.split(" ) , ( ") : []) {
      const values = row.split(" , ").map(textOf);
      const todo: Todo = Object.fromEntries(
        columns?.split(" , ").map((name, index) => [name, values[index] ?? ""]) ?? [],
      );
      todos.set(todo.id ?? "", todo);
    }
    const status = head.startsWith("update todos set ") ? /\bstatus = (\$\d+)/.exec(head)?.[1] : undefined;
    for (const id of status || head === "delete from todos" ? (idsWhere(condition) ?? []) : []) {
      if (!status) todos.delete(id);
      else if (todos.has(id)) todos.set(id, { ...todos.get(id), status: textOf(status) });
    }
  }
  return JSON.stringify([...todos]) === JSON.stringify([...before]) ? undefined : todos;
}
