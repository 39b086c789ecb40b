import { messageOf, truncate } from "@understudy/core/internal";
import type { Invocation } from "../invocation.ts";
import { clock, table } from "../terminal/format.ts";
import { note } from "../terminal/output.ts";

/** The whole message is in --json. */
const REASON_LENGTH = 100;

export async function status({ home, report }: Invocation): Promise<undefined> {
  const onUnreadable = (error: unknown): void => note(`warning: ${messageOf(error)}`, "yellow");
  const records = await (await home()).health({ onUnreadable });
  report(records, () => {
    if (records.length === 0) return "Nothing is cooling down or blocked.";
    return table(records, {
      runtime: ({ runtime }) => runtime,
      account: ({ account }) => account,
      model: ({ model }) => model,
      state: ({ state }) => state,
      until: ({ retryAt, probeAt = 0 }) =>
        retryAt ? clock(retryAt) : `a probe ${probeAt > Date.now() ? `from ${clock(probeAt)}` : "by the next run"}`,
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
