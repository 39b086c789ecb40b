import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify, stripVTControlCharacters } from "node:util";
import { type ScriptedReply, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, vi } from "vitest";
import { binaryOf, scratch } from "../../../test/real/harness.ts";
import { underTerminal } from "../../process/src/terminal.ts";
import { processesMarked } from "../../testing/src/conformance/processes.ts";

const WAIT = { timeout: 90_000, interval: 100 };
const PRINT = {
  claude: (prompt, flags) => ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash", ...flags],
  codex: (prompt, flags) => ["exec", "--skip-git-repo-check", ...flags, prompt],
  gemini: (prompt, flags) => ["-p", prompt, "--yolo", ...flags],
};

/** Someone who runs the pinned CLIs by hand. The model answers "One." with "Did One.", unless a reply is queued. */
export async function person() {
  const { root, home, workspace: cwd, outside } = scratch();
  const queued: (string | ScriptedReply)[] = [];
  const server = await scriptedServer(({ tools, prompt }) => {
    if (tools.length === 0 || /\btitle\b/.test(prompt.slice(0, 100)))
      return "<state_snapshot>Summary.</state_snapshot>";
    return queued.shift() ?? `Did ${/\w+\.\s*$/.exec(prompt)?.[0].trim()}`;
  });
  onTestFinished(async () => {
    await server.close();
    // Codex's interface leaves a server running in the scratch home.
    for (const { pid } of await processesMarked(root)) spawn("kill", ["-9", String(pid)]);
  });
  vi.stubEnv("HOME", home);
  for (const variable of ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"]) vi.stubEnv(variable, undefined);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TERM: "xterm-256color",
    ANTHROPIC_BASE_URL: server.url,
    CLAUDE_CODE_OAUTH_TOKEN: "dummy-subscription-token",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CODEX_API_KEY: "dummy-key-for-tests",
    GOOGLE_GEMINI_BASE_URL: server.url,
    GEMINI_API_KEY: "dummy-key-for-tests",
    GEMINI_CLI_NO_RELAUNCH: "true",
  };

  function write(path: string, text: string) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const trusted = { hasTrustDialogAccepted: true };
  write(
    ".claude.json",
    JSON.stringify({ hasCompletedOnboarding: true, projects: { [cwd]: trusted, [outside]: trusted } }),
  );
  write(
    ".codex/config.toml",
    `model = "gpt-6.3-astra"\nmodel_provider = "scripted"\nsandbox_mode = "danger-full-access"\napproval_policy = "never"
    [model_providers.scripted]\nname = "scripted"\nbase_url = "${server.url}/v1"\nenv_key = "CODEX_API_KEY"`,
  );
  write(
    ".gemini/settings.json",
    JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      general: { maxAttempts: 1, enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      model: { name: "gemini-3.8-flash" },
    }),
  );

  function run(cli: string, args: string[], folder = cwd) {
    const running = promisify(execFile)(binaryOf(cli), args, { cwd: folder, env });
    running.child.stdin?.end();
    return running;
  }

  /** The protocol that Codex's own interfaces speak. */
  async function codexServer(...args: string[]) {
    const child = spawn(binaryOf("codex"), ["app-server", ...args], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    const received = [];
    createInterface({ input: child.stdout }).on("line", (line) => received.push(JSON.parse(line)));
    const take = (isWanted) =>
      vi.waitUntil(() => received.some(isWanted) && received.splice(received.findIndex(isWanted), 1)[0], WAIT);
    async function call(method: string, params: object) {
      child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
      const { result, error } = await take(({ id }) => id === method);
      expect(error).toBeUndefined();
      return result;
    }
    await call("initialize", { clientInfo: { name: "test", version: "1" }, capabilities: { experimentalApi: true } });
    const completed = (threadId: string) =>
      take(({ method, params }) => method === "turn/completed" && params.threadId === threadId);
    return {
      call,
      /** Resolves to the turn's id. */
      async ask(threadId: string, text: string, more = {}): Promise<string> {
        await call("turn/start", { threadId, input: [{ type: "text", text }], ...more });
        return (await completed(threadId)).params.turn.id;
      },
      close: () => Promise.all([once(child, "exit"), child.stdin.end()]),
    };
  }

  /** A CLI's own interface, in a pseudo-terminal. */
  function terminal(cli: string, ...flags: string[]) {
    const argv = ["-c", 'stty cols 150 rows 50; exec "$@"', "sh", binaryOf(cli), ...flags];
    const { file, args } = underTerminal({ file: "sh", args: argv });
    const child = spawn(file, args, { cwd, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    let screen = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
    // They place words with the cursor, so spaces cannot be relied on.
    const shown = () => stripVTControlCharacters(screen).replace(/[\s─▄▀]+/g, "");
    const see = (pattern: RegExp) => vi.waitFor(() => expect(shown().slice(-20_000)).toMatch(pattern), WAIT);
    /** Presses keys, and waits for what they bring up. */
    async function press(keys: string, expected: RegExp) {
      // A key that follows another too closely counts as pasted.
      await new Promise((resolve) => setTimeout(resolve, 500));
      screen = "";
      child.stdin.write(keys);
      await see(expected);
    }
    async function submit(text: string, expected: RegExp) {
      await press(text, /./);
      await press("\r", expected);
    }
    return { see, press, submit };
  }

  return {
    home,
    cwd,
    outside,
    server,
    queued,
    run,
    codexServer,
    terminal,
    /** One turn in print mode. */
    ask: (cli: string, prompt: string, flags: string[] = [], folder = cwd) =>
      run(cli, PRINT[cli](prompt, flags), folder),
  };
}
