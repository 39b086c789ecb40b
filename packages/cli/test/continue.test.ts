import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { shell } from "./shell.ts";

const answer = { message: { content: [{ type: "text", text: "Done." }] } };
const limit = (resetsAt) => ({
  isApiErrorMessage: true,
  apiError: "usage_limit_reached",
  message: { content: [] },
  apiErrorParams: { rate_limit_info: { resetsAt } },
});

/** Someone whose only agent is Claude Code, and whose one turn in it ended with `reply`. */
function after(reply) {
  const user = shell({ AGENT_HARNESS_CHAIN: "claude" });
  const cwd = user.workspace;
  const rows = [
    { type: "user", uuid: "a", cwd, message: { content: "Fix \u001b[2Jit." } },
    { type: "assistant", uuid: "b", parentUuid: "a", ...reply },
  ];
  const file = `../home/.claude/projects/${cwd.replace(/[^A-Za-z0-9]/g, "-")}/one.jsonl`;
  user.write(file, rows.map((row) => JSON.stringify(row)).join("\n"));
  return user;
}

test("a conversation that has moved goes on here only when --cwd says so", async () => {
  const { understudy } = after({ type: "relocated", relocatedCwd: tmpdir() });
  expect(await understudy(["continue"])).toMatchObject({ code: 2, stderr: expect.stringContaining("has since moved") });
  const { code, stderr } = await understudy(["continue", "--cwd", "."]);
  expect([code, stderr]).toEqual([4, expect.stringContaining("not installed")]);
});

test.each([
  ["an answered turn needs a prompt", answer, [], 2, /conversation one .*“Fix it\.”.*Say what to do next/s],
  ["a vendor at its limit is not tried", limit(4e9), [], 4, /claude is at its limit, and no other agent is ready/],
  ["a vendor whose limit is over is tried", limit(1e9), [], 4, /claude.*not installed/is],
  ["another CLI's conversation is not taken", answer, ["--from", "codex"], 2, /No conversation was held in/],
  ["--open needs a terminal", answer, ["--open"], 2, /needs a terminal/],
  ["--open takes no level that it would ignore", answer, ["--open", "--permission", "read-only"], 2, /cannot be used/],
])("continue: %s", async (_, reply, args, code, message) => {
  const result = await after(reply).understudy(["continue", ...args]);
  expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
});
