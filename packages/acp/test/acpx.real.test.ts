import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { acpxDir } from "../../../scripts/real/paths.mjs";
import { binaryOf, leftoverProcesses } from "../../../test/real/harness.ts";
import { BIN, serve, shell } from "../../cli/test/shell.ts";
import { schemaFaults } from "./protocol.ts";

const PATIENT = { timeout: 120_000, interval: 100 };

test("acpx holds a conversation in which Claude hits its limit and Codex finishes", { timeout: 400_000 }, async () => {
  const { root, workspace: cwd, env: base, write } = shell({ UNDERSTUDY_PATH: undefined });
  const anthropic = await serve([
    { call: { write: join(cwd, "notes.txt"), content: "from claude\n" } },
    { error: "usage_limit" },
  ]);
  const openai = await serve([
    { call: { shell: "echo from codex >> notes.txt" } },
    "Finished.",
    { call: { shell: "touch denied.txt" } },
    "I was not allowed.",
    { delayMs: Infinity },
    "I remember.",
  ]);
  const env = {
    ...base,
    CLAUDE_CODE_OAUTH_TOKEN: "dummy-subscription-token",
    ANTHROPIC_BASE_URL: anthropic.url,
    OPENAI_API_KEY: "dummy-key-for-tests",
    OPENAI_BASE_URL: `${openai.url}/v1`,
  };
  // Each process's traffic is written down on its way.
  const command = `'${process.execPath}' '${BIN}' acp --runtime claude,codex`;
  const agent = write("../agent", `#!/bin/sh\ntee '${root}'/in-$$ | ${command} | tee '${root}'/out-$$\n`, 0o755);
  const acpx = (...args: string[]) =>
    new Promise<string>((resolve) => {
      const flags = [join(acpxDir, "node_modules/.bin/acpx"), "--agent", agent, "--ttl", "3", ...args];
      execFile(binaryOf("node"), flags, { cwd, env }, (_error, stdout, stderr) => resolve(stdout + stderr));
    });
  const ended = () => vi.waitFor(async () => expect(await leftoverProcesses(cwd)).toEqual([]), PATIENT);

  await acpx("sessions", "new");
  expect(await acpx("--approve-all", "Write the notes.")).toMatch(
    /claude hit its usage limit.*codex goes on.*Finished\./s,
  );
  expect(readFileSync(join(cwd, "notes.txt"), "utf8")).toBe("from claude\nfrom codex\n");
  // acpx refuses a prompt that arrives just as its idle process is leaving.
  await ended();
  expect(await acpx("--deny-all", "Make another file.")).toContain("I was not allowed.");
  expect(existsSync(join(cwd, "denied.txt"))).toBe(false);
  await ended();
  const stalled = acpx("--approve-all", "Think hard.");
  await vi.waitUntil(() => openai.requests.length === 5, PATIENT);
  await acpx("cancel");
  expect(await stalled).toContain("cancelled");
  await ended();
  expect(await acpx("--approve-all", "What did we do?")).toContain("I remember.");
  expect(JSON.stringify(openai.requests[5]?.body)).toMatch(/Write the notes.*notes\.txt.*Think hard.*What did we do/);
  await ended();

  const lines = (name: string) =>
    readFileSync(join(root, name), "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const processes = readdirSync(root)
    .filter((name) => name.startsWith("out-"))
    .map((name) => [lines(name), lines(name.replace("out", "in"))]);
  expect(processes.flatMap(([received, sent]) => schemaFaults(received, sent))).toEqual([]);
  const resumes = processes.filter(([, sent]) => sent.some(({ method }) => method === "session/resume"));
  expect(resumes.length).toBeGreaterThan(1);
  expect(
    schemaFaults([{ jsonrpc: "2.0", method: "session/update", params: { sessionId: "s", update: {} } }], []),
  ).not.toEqual([]);
});
