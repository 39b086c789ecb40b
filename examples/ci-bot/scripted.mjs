import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptedRuntime } from "@understudy/testing";

/** A copy of a project with two bugs, an agent that breaks it and runs out of quota, and one that needs two tries. */
export function scriptedJob() {
  const cwd = mkdtempSync(join(tmpdir(), "ci-bot-"));
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
  cpSync(new URL("./sample", import.meta.url), cwd, { recursive: true });

  function edit(request, from, to) {
    const path = join(request.cwd, "cart.mjs");
    writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
    return { name: "edit", input: { path: "cart.mjs", to } };
  }

  const first = (request) => ({
    toolCalls: [edit(request, "item.cents", "item.cents *")],
    costUsd: 0.31,
    error: { kind: "quota_exhausted", message: "The five-hour limit is used up.", retryAt: Date.now() + 5 * 3_600_000 },
  });
  const fixes = [
    ["item.cents", "item.cents * item.quantity", "The subtotal now counts the quantity."],
    ["cents - percent", "Math.round(cents * (1 - percent / 100))", "The discount is now a percentage too."],
  ];
  function second(request, attempt) {
    const [from, to, text] = fixes[attempt];
    return { toolCalls: [edit(request, from, to)], costUsd: 0.06, text };
  }
  const members = [
    scriptedRuntime(first, { id: "scripted-claude" }),
    scriptedRuntime(second, { id: "scripted-codex" }),
  ];
  return { members, cwd, command: ["node", "check.mjs"] };
}
