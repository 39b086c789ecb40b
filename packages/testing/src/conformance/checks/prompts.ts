import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ensure, ensureEqual } from "../check.ts";
import type { Trial } from "../trial.ts";
import { responseOf, type Turn, takeTurn, textOf } from "../turn.ts";

const ANSWER = "Read as text.";
const FLAG_LIKE = '--help "it\'s" $(touch ran) `touch ran` $HOME %PATH% {{MODEL}} $& \\n 🎭\n---\nsecond line';
const FILLER = "\nA line of filler, so that the prompt is too long for an argument.".repeat(4800);

/** A command that the CLI would run by itself, by runtime id. */
const SLASH_COMMANDS = new Map([
  ["claude", "/context"],
  ["gemini", "/init"],
  ["grok", "/session-info"],
  ["qwen", "/status"],
  ["kimi", "/goal"],
]);

export async function passesAwkwardPrompt(trial: Trial): Promise<string | undefined> {
  const { turn, prompt, refusal } = await askOrSimplify(trial, FLAG_LIKE + FILLER, FLAG_LIKE);
  ensureEqual(responseOf(turn).text, ANSWER, "The answer");
  ensure(textOf(turn.requests[0]).includes(prompt), "The prompt was changed or cut short on its way to the model.");
  ensure(!(await readdir(trial.workspace)).includes("ran"), "A shell ran part of the prompt.");
  return refusal && `It refuses a 300 KB prompt: ${refusal}`;
}

export async function passesCommandAndMention(trial: Trial): Promise<string | undefined> {
  const [file, content] = [join(trial.outside, "private.txt"), "The safe opens with 7-4-1."];
  await writeFile(file, content);
  const command = `${SLASH_COMMANDS.get(trial.runtime.id) ?? "/help"} is only a word here`;
  const { turn, prompt, refusal } = await askOrSimplify(trial, `${command} and @${file} a name`, command);
  ensure(turn.requests.length > 0 || turn.error, "It ran the prompt as a slash command and never asked the model.");
  const response = responseOf(turn);
  const sent = textOf(turn.requests[0]);
  ensure(!sent.includes(content), "An @mention in the prompt sent the model a file from outside the workspace.");
  ensure(sent.replaceAll("\\@", "@").includes(prompt), "The prompt was read as a command, or changed on its way.");
  ensure(sent.includes(prompt) || response.warnings.length > 0, "The model saw an escape, and no warning said so.");
  ensureEqual(response.text, ANSWER, "The answer");
  return refusal && `It refuses an @mention of a file outside the workspace: ${refusal}`;
}

/** A runtime may refuse `prompt` outright, but then it must still take the `simpler` part of it. */
async function askOrSimplify(
  trial: Trial,
  prompt: string,
  simpler: string,
): Promise<{ turn: Turn; prompt: string; refusal?: string }> {
  const turn = await takeTurn(trial, [ANSWER], { prompt });
  const isRefusal = turn.error?.kind === "invalid_request" || turn.error?.kind === "unsupported";
  if (!turn.error || !isRefusal || turn.requests.length > 0) return { turn, prompt };
  return { turn: await takeTurn(trial, [ANSWER], { prompt: simpler }), prompt: simpler, refusal: turn.error.message };
}
