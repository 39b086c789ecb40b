import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptedRuntime } from "@understudy/testing";

/** A copy of a project with two bugs, one agent that mends the first and runs out of quota, and one that finishes. */
export function scriptedJob() {
  const cwd = mkdtempSync(join(tmpdir(), "ci-bot-"));
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
  cpSync(new URL("./sample", import.meta.url), cwd, { recursive: true });

  function edit(from, to) {
    const path = join(cwd, "cart.mjs");
    writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
    return { name: "edit", input: { path: "cart.mjs", to } };
  }

  const first = () => ({
    toolCalls: [edit("item.cents", "item.cents * item.quantity")],
    costUsd: 0.31,
    error: { kind: "quota_exhausted", message: "The five-hour limit is used up.", retryAt: Date.now() + 5 * 3_600_000 },
  });
  const second = () => ({
    toolCalls: [edit("cents - percent", "Math.round(cents * (1 - percent / 100))")],
    costUsd: 0.12,
    text: "The subtotal was already mended. The discount is now a percentage.",
  });
  const members = [
    scriptedRuntime(first, { id: "scripted-claude" }),
    scriptedRuntime(second, { id: "scripted-codex" }),
  ];
  return { members, cwd, command: ["node", "check.mjs"] };
}
