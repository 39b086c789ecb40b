import { createInterface } from "node:readline";
import type { LoginPlan } from "@understudy/agent";
import { EXIT } from "../exit-codes.ts";
import { type Invocation, invalid } from "../invocation.ts";
import { askSecret, askYesNo } from "../terminal/input.ts";
import { note } from "../terminal/output.ts";

interface LoginFlags {
  readonly acceptRisk?: boolean;
  readonly configDir?: string;
}

export async function login({
  operands: [id = ""],
  flags,
  home,
  signal,
  report,
}: Invocation<LoginFlags>): Promise<number> {
  const { registry } = await home();
  const plan = registry.loginPlan(id);
  if (!plan.instructions) introduce(plan);
  const acceptRisk = flags.acceptRisk || (await isRiskAccepted(plan, signal));
  const flow = registry.login(id, { acceptRisk, configDir: flags.configDir, signal });
  for await (const event of flow) {
    if (event.type === "notice" && event.message !== plan.notice) note(event.message);
    if (event.type === "url") note(`Open this page:\n  ${event.url}`, "bold");
    if (event.type === "code") note(`Enter this code there: ${event.code}`, "bold");
    if (event.type === "code-request") flow.submit(await readCode(signal));
    if (event.type !== "login-end") continue;
    const { outcome, message } = event;
    report({ runtime: plan.runtime, outcome, message }, () =>
      outcome === "risk-not-accepted"
        ? "Nothing was started. To accept the risk without being asked, add --accept-risk."
        : message,
    );
    if (outcome !== "failed") return outcome === "signed-in" ? EXIT.ok : EXIT.needsSetUp;
  }
  return EXIT.failed;
}

function introduce({ apiKey, notice }: LoginPlan): void {
  if (apiKey) {
    note(`An API key is recommended, and needs no sign-in. Get one at ${apiKey.consoleUrl},`);
    note(`then set ${apiKey.variable} or run \`understudy accounts add <id> --provider ${apiKey.provider}\`.\n`);
  }
  if (notice) note(notice, "yellow");
}

async function isRiskAccepted({ needsRiskAcceptance, instructions }: LoginPlan, signal: AbortSignal): Promise<boolean> {
  if (!needsRiskAcceptance || instructions || !process.stdin.isTTY) return false;
  return askYesNo("I understand the risk and accept it", signal);
}

async function readCode(signal: AbortSignal): Promise<string> {
  const question = "Paste the code that the page shows";
  if (process.stdin.isTTY) return askSecret(question, signal);
  note(`${question}:`);
  const lines = createInterface({ input: process.stdin, signal });
  try {
    for await (const line of lines) return line;
  } finally {
    lines.close();
  }
  signal.throwIfAborted();
  throw invalid("Standard input ended before a code was given.");
}
