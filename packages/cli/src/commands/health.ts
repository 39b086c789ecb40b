import { truncate } from "@understudy/core/internal";
import type { Invocation } from "../invocation.ts";
import { clock, table } from "../terminal/format.ts";

/** The whole message is in --json. */
const REASON_LENGTH = 100;

export async function status({ home, report }: Invocation): Promise<undefined> {
  const records = await (await home()).health();
  report(records, () => {
    if (records.length === 0) return "Nothing is cooling down or blocked.";
    return table(records, {
      runtime: ({ runtime }) => runtime,
      account: ({ account }) => account,
      model: ({ model }) => model,
      state: ({ state }) => state,
      until: ({ retryAt }) => (retryAt ? clock(retryAt) : "a new key or a reset"),
      reason: ({ message }) => message && truncate(message, REASON_LENGTH),
    });
  });
}

export async function reset({
  operands: [runtime],
  flags,
  home,
  report,
}: Invocation<{ account?: string }>): Promise<undefined> {
  const cleared = await (await home()).reset({ runtime, account: flags.account });
  report({ cleared }, () => (cleared === 0 ? "Nothing to clear." : `Cleared ${cleared}.`));
}
