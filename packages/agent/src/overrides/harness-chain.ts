import type { Warning } from "@understudy/core";
import { unknownName } from "@understudy/core/internal";
import type { RuntimeTable } from "../registry/runtime-table.ts";

export const CHAIN_VARIABLE = "AGENT_HARNESS_CHAIN";

/** The ids in a comma-separated list, without those that are unknown. `undefined` when it names nothing. */
export function readHarnessChain(
  list: string | undefined,
  table: RuntimeTable,
  warn: (warning: Warning) => void,
): string[] | undefined {
  const names = (list ?? "").split(/[,\n]/).flatMap((name) => name.trim() || []);
  if (names.length === 0) return undefined;
  const ids = names.flatMap((name) => {
    const id = table.find(name)?.id;
    if (id !== undefined) return id;
    const message = `${CHAIN_VARIABLE}: ${unknownName("runtime", name, table.ids)} It is skipped.`;
    warn({ code: "runtime_unknown", message });
    return [];
  });
  return [...new Set(ids)];
}
