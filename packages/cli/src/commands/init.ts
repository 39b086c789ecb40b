import { initAgent } from "@understudy/agent/internal";
import type { Invocation } from "../invocation.ts";

interface InitFlags {
  readonly runtime?: readonly string[];
  readonly force?: boolean;
}

export async function init({ operands: [folder = "."], flags, report }: Invocation<InitFlags>): Promise<undefined> {
  const { path } = await initAgent(folder, { runtimes: flags.runtime, force: flags.force });
  report({ path }, () => `Wrote ${path}. Try it:\n  understudy run --agent ${JSON.stringify(folder)} "Say hello"`);
}
