import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createRegistry, type LoginEvent } from "@understudy/agent";
import { CATALOG } from "@understudy/core/catalog";
import { expect, test, vi } from "vitest";
import { eventsOf } from "./support/login-events.ts";
import { harnessConfig, machine } from "./support/machine.ts";

const ACCEPT = { acceptRisk: true };

test("no subscription login starts a process before the risk is accepted", async () => {
  const { program, starts } = machine();
  const gated = Object.values(CATALOG).filter(({ login }) => login?.subscription);
  expect(gated.length).toBeGreaterThan(5);
  for (const { id, binary = "", terms, login } of gated) {
    program(binary);
    const events: LoginEvent[] = [];
    for await (const event of createRegistry().login(id, { acceptRisk: "false" as never })) events.push(event);
    expect(events).toMatchObject([
      { type: "notice", message: terms ?? expect.stringContaining("API key") },
      { type: "login-end", outcome: login?.flow === "terminal" ? "manual" : "risk-not-accepted" },
    ]);
  }
  expect(starts()).toEqual([]);
});

test("the API key path is ungated, with its hint and console link", async () => {
  machine();
  const registry = createRegistry();
  expect(registry.loginPlan("claude")).toMatchObject({
    needsRiskAcceptance: true,
    apiKey: { variable: "ANTHROPIC_API_KEY", prefixes: ["sk-ant-api"], consoleUrl: expect.stringMatching(/^https:/) },
  });
  expect(registry.loginPlan("vibe").needsRiskAcceptance).toBe(false);
  expect(await eventsOf(registry.login("vibe"))).toMatchObject([
    { outcome: "manual", message: expect.stringMatching(/MISTRAL_API_KEY.*console\.mistral/) },
  ]);
});

// Kiro and Cursor are not among the pinned binaries, so their wording here is invented: both flows are unverified.
test.each([
  [
    "kiro",
    "Confirm the following code\\nCode: ABCD-EFGH\\nOpen this URL: https://example.test/#/device?x=1.",
    ["code", "url"],
  ],
  ["cursor", "Open a browser at \\033[4mhttps://example.test/#/device?x=1\\033[0m (ABCD-EFGH)", ["url"]],
] as const)("unverified: reads %s's prompts", async (id, output, types) => {
  machine().program(CATALOG[id].binary ?? "", `printf '${output}\\n'`);
  const known = {
    code: { type: "code", code: "ABCD-EFGH" },
    url: { type: "url", url: "https://example.test/#/device?x=1" },
  };
  expect(await eventsOf(createRegistry().login(id, ACCEPT))).toMatchObject([
    ...types.map((type) => known[type]),
    { outcome: "signed-in" },
  ]);
});

test("a pasted code reaches the CLI on stdin, and no event; nor does the host's key reach the CLI", async () => {
  const body =
    'echo https://example.test/go; read code; echo "refused $code [$ANTHROPIC_API_KEY] $CLAUDE_CONFIG_DIR"; exit 1';
  const { program, root } = machine();
  program("claude", body);
  vi.stubEnv("ANTHROPIC_API_KEY", "dummy");
  const login = createRegistry().login("claude", { ...ACCEPT, configDir: join(root, "second") });
  expect(() => login.submit("two\nlines")).toThrow("one word");
  const events = await eventsOf(login, ({ type }) => type === "code-request" && login.submit(" long-code#state\r\n"));
  expect(events.at(-1)).toMatchObject({
    outcome: "failed",
    message: expect.stringContaining(`refused [redacted] [] ${join(root, "second")}`),
  });
});

test("a sign-in that changes no file still refreshes the cached status", async () => {
  const { program, root, write } = machine();
  program(
    "codex",
    `[ "$2" = status ] || touch ${root}/keyring; [ -e ${root}/keyring ] && echo Logged in || echo Not logged in`,
  );
  write("user/.codex/auth.json", "{}");
  const registry = createRegistry();
  expect((await registry.status("codex")).signedIn).toBe(false);
  await eventsOf(registry.login("codex", ACCEPT));
  expect((await registry.status("codex")).signedIn).toBe(true);
});

test("a sign-in lifts the block that a refused login left", async () => {
  const { program, root } = machine();
  const body = `[ "$1" = login ] && touch ${root}/keyring; [ -e ${root}/keyring ] && exec echo ok; echo "401 Unauthorized" >&2; exit 1`;
  program("my-cli", body);
  const login = { flow: "browser", args: ["login"] };
  harnessConfig({ mine: { binary: "my-cli", template: ["run"], auth: { keyring: true }, login } });
  const registry = createRegistry();
  const chain = await registry.chain(["mine"]);
  const run = () => chain.execute({ prompt: "hi", cwd: root, permission: "full-access" });
  await expect(run()).rejects.toThrow("401");
  expect(await registry.status("mine")).toMatchObject({ ok: false, health: [{ state: "blocked" }] });
  expect(await eventsOf(registry.login("mine"))).toMatchObject([{ outcome: "signed-in" }]);
  expect((await run()).text).toBe("ok");
});

test.each(["leaving", "abort", "timeout"])("%s ends a CLI that is waiting", async (way) => {
  const { program, root } = machine();
  program("codex", `echo $$ > ${root}/pid; echo https://example.test/go; exec sleep 600`);
  const controller = new AbortController();
  const options = { ...ACCEPT, signal: controller.signal, timeoutMs: way === "timeout" ? 4000 : undefined };
  const events = createRegistry().login("codex", options)[Symbol.asyncIterator]();
  await events.next();
  expect((await events.next()).value).toMatchObject({ type: "url" });
  const waiting = events.next();
  if (way === "leaving")
    expect([await events.return?.(), await waiting]).toMatchObject([{ done: true }, { done: true }]);
  if (way === "timeout") expect((await waiting).value.message).toContain("not finished in 4 s");
  if (way === "abort") {
    controller.abort("stop");
    await expect(waiting).rejects.toBe("stop");
  }
  const pid = Number(readFileSync(join(root, "pid"), "utf8"));
  expect(() => process.kill(pid, 0)).toThrow();
});
