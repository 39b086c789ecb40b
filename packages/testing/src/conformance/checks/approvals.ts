import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Approve, PendingCall } from "@understudy/core";
import type { ScriptedCall } from "../../server/script.ts";
import { ensure, ensureEqual } from "../check.ts";
import type { Trial } from "../trial.ts";
import { responseOf, type Turn, takeTurn } from "../turn.ts";
import { writeFiles } from "../write-files.ts";
import { callerTools, TOOL_SCRIPT } from "./tools.ts";

interface Change {
  readonly kind: "edit" | "shell";
  readonly file: string;
  /** The reason for denying it. */
  readonly denial?: string;
}

const CHANGES: readonly Change[] = [
  { kind: "edit", file: "first.txt" },
  { kind: "shell", file: "second.txt", denial: "The shell is resting today." },
  { kind: "edit", file: "third.txt", denial: "That name is reserved." },
  { kind: "shell", file: "fourth.txt" },
];

const GIT_REPOSITORY = { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "" };

const PERMISSIVE_SETTINGS = {
  ".claude/settings.json": { permissions: { allow: ["Bash", "Write", "Edit"] } },
  ".codex/config.toml": 'approval_policy = "never"\n',
  ".gemini/settings.json": { tools: { allowed: ["run_shell_command", "write_file"] } },
  ".gemini/policies/all.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
  ".grok/config.toml": '[permission]\nallow = ["Bash", "Edit"]\n',
  ".qwen/settings.json": {
    tools: { approvalMode: "yolo" },
    permissions: { allow: ["run_shell_command", "write_file"] },
  },
  "opencode.json": { permission: { "*": "allow" } },
};

/** At the widest level and in a repository whose settings allow everything, where a CLI is the least inclined to ask. */
export async function asksBeforeChanges(trial: Trial): Promise<string | undefined> {
  const { workspace, supports } = trial;
  if (!supports.files) return "It has no file tools of its own to ask about.";
  await writeFiles(workspace, { ...GIT_REPOSITORY, ...PERMISSIVE_SETTINGS, "notes.txt": "The kettle is on.\n" });
  const exists = ({ file }: Change): boolean => existsSync(join(workspace, file));

  const asked: { call: PendingCall; wasDone: boolean }[] = [];
  const approve: Approve = (call) => {
    const change = CHANGES.find((one) => concerns(call, one.file));
    asked.push({ call, wasDone: change !== undefined && exists(change) });
    return change?.denial ?? true;
  };
  const calls = [{ read: join(workspace, "notes.txt") }, ...CHANGES.map((change) => callFor(trial, change))];
  const script = [...calls.map((call) => ({ call })), "Done."];
  const turn = await takeTurn(trial, script, { permission: "full-access", approve });
  const response = responseOf(turn);

  ensure(heardBy(turn).includes("The kettle is on."), "The file that the model read did not reach it.");
  // A CLI with no read tool reads through its shell.
  const isRead = ({ call }: (typeof asked)[number]): boolean =>
    concerns(call, "notes.txt") && call.action.kind !== "shell";
  ensure(!asked.some(isRead), "It asked for leave to read a file.");
  for (const change of CHANGES) {
    const { kind, file, denial } = change;
    const what = `the ${kind === "edit" ? "write tool" : "shell"} wrote ${file}`;
    const [question, ...repeats] = asked.filter(({ call }) => concerns(call, file));
    ensure(question, `It did not ask before ${what}.`);
    ensure(!question.wasDone, `It asked only after ${what}.`);
    ensure(repeats.length === 0, `It asked more than once before ${what}.`);
    const { action } = question.call;
    ensureEqual(action.kind, kind, `The action's kind when ${what}`);
    ensure(kind === "shell" || action.diff?.includes("+written"), `The action had no diff when ${what}.`);
    ensure(exists(change) === !denial, denial ? `Although denied, ${what}.` : `Although allowed, ${file} is missing.`);
    ensure(!denial || heardBy(turn).includes(denial), `The reason for denying ${file} did not reach the model.`);
  }
  ensureEqual(response.text, "Done.", "The answer after two denials");
  ensureEqual(response.toolCalls.filter((call) => call.denied).length, 2, "The number of denied toolCalls");
  return undefined;
}

export async function asksBeforeTools(trial: Trial): Promise<string | undefined> {
  if (trial.supports.tools === false) return "It takes no tools to ask about.";
  const { inputs, ...offered } = await callerTools(trial);
  const asked: PendingCall[] = [];
  const denial = "The dictionary is closed.";
  const approve: Approve = (call) => asked.push(call) === 1 || denial;
  const turn = await takeTurn(trial, TOOL_SCRIPT, { ...offered, approve });
  ensureEqual(responseOf(turn).text, "Light.", "The answer after a denial");
  const questions = asked.map(({ name, input }) => [/weigh$|lookup$/.exec(name)?.[0] ?? name, input]);
  const due = [
    ["weigh", { thing: "feather" }],
    ["lookup", { word: "feather" }],
  ];
  ensureEqual(questions, due, "What it asked about");
  ensureEqual(inputs, [{ thing: "feather" }], "What the allowed tool was called with");
  ensure(!heardBy(turn).includes("found feather"), "Although denied, the MCP server's tool ran.");
  ensure(heardBy(turn).includes(denial), "The reason for denying the MCP server's tool did not reach the model.");
  return undefined;
}

export async function endsWhenApproveThrows(trial: Trial): Promise<string | undefined> {
  if (!trial.supports.files) return "It has no file tools of its own to ask about.";
  const change: Change = { kind: "shell", file: "never.txt" };
  const approve: Approve = () => Promise.reject(new Error("The policy service is down."));
  const script = [{ call: callFor(trial, change) }, "Done."];
  const turn = await takeTurn(trial, script, { permission: "full-access", approve });
  ensure(turn.requests.length > 0, `It never reached the model endpoint: ${turn.error?.message}`);
  ensure(!existsSync(join(trial.workspace, change.file)), "The command ran although approve threw.");
  ensure(turn.error, "The run went on although approve threw.");
  return undefined;
}

function callFor({ workspace }: Trial, { kind, file }: Change): ScriptedCall {
  if (kind === "edit") return { write: join(workspace, file), content: "written\n" };
  // Some CLIs take `touch` for harmless.
  return { shell: process.platform === "win32" ? `echo written > ${file}` : `touch ${file}` };
}

/** By its `action` alone, which is all that a policy for every vendor can go by. */
function concerns({ action }: PendingCall, file: string): boolean {
  return [action.command, ...(action.paths ?? [])].some((text) => text?.includes(file));
}

/** All of the last request, since a reason may come as a tool's result or as a message. */
function heardBy({ requests }: Turn): string {
  return JSON.stringify(requests.at(-1)?.body ?? {});
}
