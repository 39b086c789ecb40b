import { setImmediate } from "node:timers/promises";
import type { Approve, PendingCall } from "@understudy/core";
import { standingApprovalKey } from "@understudy/core/internal";
import type { Keyboard } from "../terminal/keyboard.ts";
import { note, type Tone } from "../terminal/output.ts";
import { oneLine, spelledOut } from "../terminal/printable.ts";

const QUESTION = "Allow? [y]es, [a]lways, [n]o, or say why not: ";
const TONES: Readonly<Record<string, Tone>> = { "+": "green", "-": "red", "@": "dim" };

/** Puts each call to the person at the keyboard, one at a time. "Always" holds for every vendor until the command ends. */
export function askAtKeyboard(keyboard: Keyboard): Approve {
  const allowed = new Set<string>();
  let queue: Promise<unknown> = Promise.resolve();

  async function ask(call: PendingCall, signal: AbortSignal): Promise<boolean | string> {
    const key = standingApprovalKey(call);
    if (signal.aborted || allowed.has(key)) return !signal.aborted;
    // The events before the question are still on their way to the screen.
    await setImmediate();
    showCall(call);
    const answer = (await keyboard.ask(QUESTION, signal))?.trim() ?? "";
    if (/^a(lways)?$/i.test(answer)) allowed.add(key);
    if (/^(y|yes|a|always)$/i.test(answer)) return true;
    return /^(no?)?$/i.test(answer) ? false : answer;
  }

  return (call, { signal }) => {
    const asked = queue.then(() => ask(call, signal));
    queue = asked;
    return asked;
  };
}

/** Nothing is cut or hidden: what is approved must be what was seen. */
function showCall({ runtime, name, input, action: { kind, command, paths = [], diff } }: PendingCall): void {
  const what = { shell: "run a command", edit: `edit ${paths.join(", ")}` }[kind as string] ?? `call ${name}`;
  note(oneLine(`? ${runtime} wants to ${what}`), "yellow");
  if (diff) showDiff(diff);
  else note(spelledOut(command ?? JSON.stringify(input, null, 2)).replace(/^/gm, "  "), "bold");
}

export function showDiff(diff: string): void {
  for (const line of diff.trimEnd().split(/\r?\n/)) note(`  ${spelledOut(line)}`, TONES[line.charAt(0)]);
}
