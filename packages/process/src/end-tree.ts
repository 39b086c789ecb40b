import { setTimeout as delay } from "node:timers/promises";
import { listProcesses, type ProcessEntry, type TreeRoot } from "./process-table.ts";

/** The variable that every descendant inherits, and by which one is found after it has left its parent and group. */
export const TREE_VARIABLE = "UNDERSTUDY_PROCESS_TREE";

export interface ProcessTree extends TreeRoot {
  readonly exited: Promise<unknown>;
}

const POLL_MS = 15;
/** A CLI stopped during a tool has more to undo: Claude Code's sandbox leaves empty dotfiles in `cwd` if it is killed. */
const TOOL_CLEAN_UP_MS = 1000;
/** A process stuck in the kernel, or owned by another user, outlasts KILL; do not wait on it for ever. */
const KILL_WAIT_MS = 1000;

/** Sends TERM to every member, KILL to those left after `graceMs`, and resolves when none is alive. */
export async function endTree(tree: ProcessTree, graceMs: number): Promise<void> {
  const seen = new Map<number, string>();
  const survivors = async (): Promise<ProcessEntry[]> => membersOf(tree, await listProcesses(tree), seen);

  // Listed before any signal, while a tool that cleared its environment still has its parent.
  let members = await survivors();
  const isTool = ({ group }: ProcessEntry): boolean => group !== tree.pid;
  async function waitFor(isAwaited: (member: ProcessEntry) => boolean, until: number): Promise<void> {
    while (members.some(isAwaited) && performance.now() < until) {
      await delay(POLL_MS);
      members = await survivors();
    }
  }

  // Tools go first, with the CLI paused so that it starts nothing new. Codex's sandbox helper dies with Codex, and
  // would leave its placeholders, an empty `.git` among them, in `cwd`.
  const hasTools = members.some(isTool);
  if (hasTools) {
    sendSignal(-tree.pid, "SIGSTOP");
    for (const { pid } of members.filter(isTool)) sendSignal(pid, "SIGTERM");
    await waitFor(isTool, performance.now() + graceMs);
  }
  // Only once: a second TERM makes some CLIs skip their clean-up.
  sendSignal(-tree.pid, "SIGTERM");
  sendSignal(-tree.pid, "SIGCONT");

  const killAt = performance.now() + graceMs;
  await within(tree.exited, hasTools ? Math.max(graceMs, TOOL_CLEAN_UP_MS) : graceMs);
  if (members.length > 0) members = await survivors();
  await waitFor((member) => !isTool(member), killAt);

  const giveUpAt = performance.now() + KILL_WAIT_MS;
  sendSignal(-tree.pid, "SIGKILL");
  while (members.length > 0 && performance.now() < giveUpAt) {
    for (const { pid } of members) sendSignal(pid, "SIGKILL");
    await delay(POLL_MS / 3);
    members = await survivors();
  }
  await within(tree.exited, KILL_WAIT_MS);
}

export async function listMembers(tree: ProcessTree): Promise<ProcessEntry[]> {
  return membersOf(tree, await listProcesses(tree), new Map());
}

/** Those with the marker, in the root's group or seen before, and all of their descendants. Adds them to `seen`. */
function membersOf(tree: ProcessTree, table: readonly ProcessEntry[], seen: Map<number, string>): ProcessEntry[] {
  const children = new Map<number, ProcessEntry[]>();
  for (const entry of table) {
    if (!children.get(entry.parent)?.push(entry)) children.set(entry.parent, [entry]);
  }
  const members = new Set(
    table.filter((entry) => entry.marked || entry.group === tree.pid || seen.get(entry.pid) === entry.started),
  );
  for (const member of members) {
    seen.set(member.pid, member.started);
    for (const child of children.get(member.pid) ?? []) members.add(child);
  }
  return [...members];
}

export function sendSignal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It has already gone, or is not ours to end.
  }
}

/** Waits for `event`, but no longer than `ms`. */
export function within(event: Promise<unknown>, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void event.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
