import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { binaryOf } from "../../../test/real/harness.ts";
import { underTerminal } from "../../process/src/terminal.ts";
import { processesMarked } from "../../testing/src/conformance/processes.ts";
import { BIN, serve, shell } from "./shell.ts";

const READY = { claude: /acceptedits/i, codex: /GPT-6/i };
const FLAGS = { claude: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"], codex: [] };
const WAIT = { timeout: 60_000, interval: 100 };

/** A scripted vendor. The interfaces also ask it for a title or their quota, which takes no reply from the script. */
async function vendor(replies) {
  const asked = [];
  const server = await serve((request) => {
    if (request.tools.length === 0 || /\btitle\b/.test(request.prompt.slice(0, 100))) return "Title";
    return replies[Math.min(asked.push(request), replies.length) - 1];
  });
  return { url: server.url, asked, sent: (index) => JSON.stringify(asked[index]?.body) };
}

/** Someone with both CLIs set up, and this folder trusted in each. */
function person(anthropic, openai) {
  const user = shell({
    UNDERSTUDY_PATH: dirname(binaryOf("claude")),
    AGENT_HARNESS_CHAIN: "claude,codex",
    TERM: "xterm-256color",
    ANTHROPIC_BASE_URL: anthropic.url,
    CLAUDE_CODE_OAUTH_TOKEN: "dummy-subscription-token",
    OPENAI_BASE_URL: `${openai.url}/v1`,
    CODEX_API_KEY: "dummy-key-for-tests",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  });
  const cwd = user.workspace;
  const projects = { [cwd]: { hasTrustDialogAccepted: true } };
  user.write("../home/.claude.json", JSON.stringify({ hasCompletedOnboarding: true, projects }));
  const settings = [
    'model = "gpt-6.3-astra"\nmodel_provider = "scripted"\nsandbox_mode = "workspace-write"\ncheck_for_update_on_startup = false',
    `[model_providers.scripted]\nname = "scripted"\nbase_url = "${openai.url}/v1"\nenv_key = "CODEX_API_KEY"`,
    `[projects."${cwd}"]\ntrust_level = "trusted"`,
  ];
  user.write("../home/.codex/config.toml", settings.join("\n"));

  /** Runs a program in a pseudo-terminal. */
  function terminal(...argv) {
    const { file, args } = underTerminal({
      file: "sh",
      args: ["-c", 'stty cols 150 rows 50; exec "$@"', "sh", ...argv],
    });
    const child = spawn(file, args, { cwd, env: user.env });
    const exited = once(child, "exit");
    let screen = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      screen += text;
      if (text.includes("\x1b[6n")) child.stdin.write("\x1b[1;1R");
    });
    // They place words with the cursor, so spaces cannot be relied on.
    const see = (pattern) =>
      vi.waitFor(() => expect(stripVTControlCharacters(screen).replace(/[\s─]+/g, "")).toMatch(pattern), WAIT);
    async function close() {
      child.kill("SIGKILL");
      await exited;
      // Codex's interface leaves a server running in the scratch home.
      for (const { pid } of await processesMarked(user.root)) spawn("kill", ["-9", String(pid)]);
    }
    onTestFinished(close);
    async function submit(text, isTaken) {
      child.stdin.write(`\x1b[200~${text}\x1b[201~`);
      // A return that follows too closely counts as part of the paste.
      const pressReturn = () => {
        if (!isTaken()) child.stdin.write("\r");
        expect(
          isTaken(),
          stripVTControlCharacters(screen)
            .replace(/[\s─]+/g, " ")
            .slice(-1500),
        ).toBe(true);
      };
      await vi.waitFor(pressReturn, { ...WAIT, interval: 700 });
    }
    return { see, submit, close };
  }
  return { ...user, cwd, terminal };
}

test.each([
  ["claude", "codex"],
  ["codex", "claude"],
])("a conversation held in interactive %s is finished on %s", { timeout: 180_000 }, async (from, to) => {
  const first = await vendor(["Noted.", { call: { shell: "echo first >> notes.txt" } }, { error: "usage_limit" }]);
  const second = await vendor([{ call: { shell: "echo second >> notes.txt" } }, "Finished."]);
  const { cwd, terminal, understudy } = from === "claude" ? person(first, second) : person(second, first);
  const cli = terminal(binaryOf(from), ...FLAGS[from]);
  await cli.see(READY[from]);
  await cli.submit("The password is heron.", () => first.asked.length > 0);
  await cli.see(/Noted\./);
  await cli.submit("Write the notes.", () => first.asked.length > 1);
  await cli.see(/hityour.{0,10}limit/);

  // With the interface still open, as a person would leave it.
  const { stdout, stderr, code } = await understudy(["continue"]);

  expect({ stdout, code }).toEqual({ stdout: "Finished.\n", code: 0 });
  expect(stderr).toMatch(
    new RegExp(`^Continuing ${from} conversation [\\w-]{36}.*Write the notes.*usage limit.*→ ${to}`, "s"),
  );
  expect(second.sent(0)).toMatch(/heron.*Noted\..*Write the notes\..*echo first/);
  expect(second.sent(0).match(/Write the notes/g)).toHaveLength(1);
  expect(readFileSync(join(cwd, "notes.txt"), "utf8")).toBe("first\nsecond\n");
  expect(first.asked).toHaveLength(3);
  await cli.close();

  // The same conversation again, this time in the other CLI's own interface.
  const opened = terminal(process.execPath, BIN, "continue", "--from", from, "--open");
  await opened.see(/heron/);
  await opened.submit("Carry on.", () => second.asked.length > 2);
  await opened.see(/Finished\./);
  const turns = second.asked[2].messages.filter(({ text }) => /heron|Noted\.|Write the notes/.test(text));
  expect(turns.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
  expect(turns[2].text).toContain("echo first");
});
