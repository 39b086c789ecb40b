import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { underTerminal } from "@understudy/process/internal";
import { expect, onTestFinished, test, vi } from "vitest";
import { binaryOf, leftoverProcesses } from "../../../test/real/harness.ts";
import { BIN, serve, shell } from "./shell.ts";

async function machine(claudeScript, codexScript = ["Done."]) {
  const folders = shell({ UNDERSTUDY_PATH: undefined });
  const [anthropic, openai] = [await serve(claudeScript(folders.workspace)), await serve(codexScript)];
  const env = {
    ANTHROPIC_API_KEY: "dummy-key-for-tests",
    ANTHROPIC_BASE_URL: anthropic.url,
    OPENAI_API_KEY: "dummy-key-for-tests",
    OPENAI_BASE_URL: `${openai.url}/v1`,
  };
  return { ...folders, anthropic, openai, env: { ...folders.env, ...env } };
}

function inTerminal(command: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const { file, args } = underTerminal({ file: process.execPath, args: [BIN, ...command] });
  const child = spawn(file, args, { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
  async function after(shown: RegExp, keys: string) {
    await until(() => expect(stripVTControlCharacters(screen)).toMatch(shown));
    const seen = stripVTControlCharacters(screen);
    screen = "";
    child.stdin.write(keys);
    return seen;
  }
  return { child, until, after };
}

test("a chat in a terminal: a diff is approved, a command denied, a turn steered, one stopped, and Codex takes over", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { workspace, env, anthropic, openai } = await machine(
    (cwd) => async (_request, index) => {
      if (index === 3) await released;
      return [
        { call: { write: join(cwd, "notes.txt"), content: "first line\n" } },
        { call: { shell: "touch denied.txt" } },
        "Turn one is done.",
        { call: { read: join(cwd, "notes.txt") } },
        "Turn two is done.",
        { text: "Half a thought", end: "stall" },
        { error: "usage_limit" },
      ][Math.min(index, 6)];
    },
    ["Codex goes on."],
  );
  const { child, until, after } = inTerminal(["chat", "--runtime", "claude,codex"], workspace, env);

  await after(/› $/, "Take notes.\r");
  await after(/wants to edit .*notes\.txt.*\+first line.*Allow\?/s, "y\r");
  await after(/wants to run a command\s+touch denied\.txt.*Allow\?/s, "Not that file.\r");
  await after(/Turn one is done\..*› $/s, "Read them.\r");
  await until(() => expect(anthropic.requests).toHaveLength(4));
  await after(/claude/, "Be brief.\r");
  await after(/Be brief\.\s*\n/, "");
  release();
  await after(/Turn two is done\..*› $/s, "Think.\r");
  await after(/Half a thought/, "\u0003");
  await after(/Interrupted\..*› $/s, "Finish.\r");
  await after(/claude stopped: it has reached its usage limit.*switching to codex.*Codex goes on\..*› $/s, "\u0004");

  expect(await once(child, "exit")).toEqual([0, null]);
  expect([readFileSync(join(workspace, "notes.txt"), "utf8"), existsSync(join(workspace, "denied.txt"))]).toEqual([
    "first line\n",
    false,
  ]);
  expect(anthropic.requests[2]?.toolResults.at(-1)).toContain("Not that file.");
  expect(JSON.stringify(anthropic.requests[4]?.body)).toContain("Be brief.");
  expect(openai.requests[0]?.prompt).toMatch(/Take notes.*DENIED.*denied\.txt.*Be brief.*Think.*Finish/s);
  expect(await leftoverProcesses(workspace)).toEqual([]);
});

test('run --ask: "always" covers the same command, and the end of the input denies', async () => {
  const [same, other] = [{ call: { shell: "echo x >> log.txt" } }, { call: { shell: "echo y >> log.txt" } }];
  const { workspace, env, understudy } = await machine(() => [same, same, other, "Done."]);
  const { stderr, code } = await understudy(["run", "Go.", "--ask", "--runtime", "claude"], { env, input: "A\n" });
  expect([code, stderr.match(/wants to run/g)?.length, readFileSync(join(workspace, "log.txt"), "utf8")]).toEqual([
    0,
    2,
    "x\nx\n",
  ]);
});

test("a paste is one message, whether or not the terminal marks it, and a command typed in a turn waits", async () => {
  const { localAgent, workspace, env } = shell();
  const server = await localAgent(["One.", "Two.", "Three.", { text: "Thinking", end: "stall" }]);
  const { after } = inTerminal(["chat", "--agent", "."], workspace, { ...env, TERM: "xterm" });
  await after(/› $/, "\u001B[200~first\r");
  await after(/first\s*\n/, "\r\tsecond\r/new\r\u001B[201~");
  await after(/\/new\s*\n/, "and this\r");
  await after(/One\..*› $/s, "a\rb\rc\r");
  await after(/Two\..*› $/s, "d\re\rf");
  await after(/f$/, "\r");
  await after(/Three\..*› $/s, "Think.\r");
  await after(/Thinking/, "/help\r");
  await after(/\/help\s*\n/, "\u0003");
  await after(/Interrupted.*\/runtime.*› $/s, "\u0004");
  const prompts = server.requests.map(({ prompt }) => prompt);
  expect(prompts).toEqual(["first\n\n\tsecond\n/new\nand this", "a\nb\nc", "d\ne\nf", "Think."]);
});

test("a failover and a failed tool are a line each, and /runtime and /model carry the conversation on", async () => {
  const { workspace, env, openai } = await machine(
    () => [{ error: "usage_limit" }],
    [{ call: { shell: "ls nowhere" } }, "One.", "Two.", "Three.", "Four."],
  );
  const { after } = inTerminal(["chat", "--no-ask", "--runtime", "claude,codex"], workspace, env);
  await after(/› $/, "Remember the heron.\r");
  const screens = [await after(/One\..*› $/s, "Again.\r"), await after(/Two\..*› $/s, "And again.\r")];
  screens.push(await after(/Three\..*› $/s, "/runtime codex\r"));
  await after(/in order: codex\s.*› $/s, "/model gpt-5.5\r");
  await after(/Model: gpt-5\.5.*› $/s, "Last.\r");
  await after(/Four\..*› $/s, "/cost\r");
  await after(/\$\d.* in 4 turns/, "\u0004");
  expect(screens[0]).toMatch(/shell .*ls nowhere.*\n {2}✗ shell failed: .*No such file.*1 tool call failed/s);
  expect(screens.map((screen) => screen.match(/usage limit/g)?.length)).toEqual([1, 1, undefined]);
  expect(screens.join("")).not.toMatch(/[{}]/);
  expect(openai.requests.at(-1)?.body).toMatchObject({ model: "gpt-5.5" });
  expect(JSON.stringify(openai.requests.at(-1)?.body)).toContain("heron");
});

test("run --ask shows two distant edits of one file as two hunks", async () => {
  const lines = Array.from({ length: 60 }, (_, index) => `line ${index}\n`).join("");
  const content = lines.replace("line 2\n", "two\n").replace("line 57\n", "end\n");
  const { workspace, env, write } = await machine((cwd) => [
    { call: { read: join(cwd, "a.txt") } },
    { call: { write: join(cwd, "a.txt"), content } },
    "Done.",
  ]);
  write("a.txt", lines);
  const { after } = inTerminal(["run", "Go.", "--ask", "--runtime", "claude"], workspace, env);
  const question = await after(/Allow\?/, "y\r");
  await after(/Done\./, "");
  expect([question.match(/ @@ -/g)?.length, question.includes("line 30")]).toEqual([2, false]);
});

test("with no key, doctor fails and names a command", async () => {
  const { workspace, env, bin, understudy } = shell();
  symlinkSync(binaryOf("claude"), join(bin, "claude"));
  const { child, after } = inTerminal(["doctor"], workspace, env);
  const exit = once(child, "exit");
  const screen = await after(/ claude: .*\n/s, "");
  expect(screen).toMatch(/✗ claude: .*no credential: set ANTHROPIC_API_KEY, or understudy login claude/);
  expect([await exit, /apiKey|✓ claude/.test(screen)]).toEqual([[1, null], false]);

  expect((await understudy(["run", "Hi", "--runtime", "claude"])).stderr).toContain(
    "Add a key with `understudy accounts add`",
  );
});

test("accounts with a base URL need no variable, and each gateway gets its own key alone", async () => {
  const { home, bin, understudy } = shell({ ANTHROPIC_API_KEY: "dummy-vendor-key" });
  symlinkSync(binaryOf("claude"), join(bin, "claude"));
  const [first, second, stored] = [
    await serve([{ error: "quota_exhausted" }]),
    await serve(["Done."]),
    await serve(["No."]),
  ];
  mkdirSync(join(home, ".claude"));
  writeFileSync(join(home, ".claude/settings.json"), JSON.stringify({ env: { ANTHROPIC_BASE_URL: stored.url } }));
  await understudy(["accounts", "add", "first", "--base-url", first.url], { input: "dummy-first-key" });
  await understudy(["accounts", "add", "second", "--base-url", second.url], { input: "dummy-second-key" });
  // The relay can change account within one process, which must not carry a key to the other address.
  for (const flags of [["--relay"], []]) {
    const { stdout, stderr } = await understudy(["run", "Hi", ...flags]);
    expect(stdout, stderr).toBe("Done.\n");
  }
  const keys = [first, second, stored].map(({ requests }) => [...new Set(requests.map(({ apiKey }) => apiKey))]);
  expect(keys).toEqual([["dummy-first-key"], ["dummy-second-key"], []]);
});

test("an editor's sign-in stores a key for the host's gateway, also when the runtime is named by an alias", async () => {
  const baseUrl = "http://127.0.0.1:1/gateway";
  const { workspace, env, json } = shell({ ANTHROPIC_BASE_URL: baseUrl });
  const { child, after } = inTerminal(["acp", "--login", "--runtime", "claude-code"], workspace, env);
  const exit = once(child, "exit");
  // This terminal has no width, so a prompt's words are broken up. Its frame says that it is ready.
  await after(/└/, "\r");
  await after(/will be sent to 127\.0\.0\.1:1.*└/s, "dummy-gateway-key\r");
  await exit;
  expect(await json(["accounts", "list"])).toMatchObject([{ id: "anthropic", baseUrl }]);
});
