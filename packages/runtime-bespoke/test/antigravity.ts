import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AntigravityOptions } from "@understudy/runtime-bespoke";
import { vi } from "vitest";
import { type Recording, replay } from "./replay.ts";

// Nobody has run `agy` for this project. These records follow its documented output, and prove only our side.

export const USAGE = { input_tokens: 900, output_tokens: 40, thinking_tokens: 36, cache_read_tokens: 100 };

export const init = (id = "c1") => ({ event: "init", conversation_id: id, init: { model: "gemini-3.8-flash-low" } });
export const step = (fields: object) => ({ event: "step_update", step_update: { state: "DONE", ...fields } });
export const say = (text_delta: string, more = {}) => step({ step_type: "agent_response", text_delta, ...more });
export const tool = (step_index: number, tool_name: string, tool_info: object, state = "DONE") =>
  step({ step_type: "tool", step_index, tool_name, tool_info, state });
export const result = (fields: object = {}) => ({
  event: "result",
  result: { conversation_id: "c1", status: "SUCCESS", response: "Done.\n", num_turns: 1, usage: USAGE, ...fields },
});
export const ANSWER = [init(), say("Done.", { usage: USAGE }), result()];

/** A replayed `agy` on a machine with no OS sandbox. The run's temporary folder is beside `cwd`, not around it. */
export function agy(recording: Recording = {}, options: AntigravityOptions = {}) {
  const replayed = replay("antigravity", { stdout: ANSWER, ...recording }, { apiKey: undefined, ...options });
  const { root } = replayed;
  const [home, temporary] = [join(root, ".gemini/antigravity-cli"), join(root, "tmp")];
  const file = join(home, "settings.json");
  mkdirSync(temporary);
  vi.stubEnv("TMPDIR", temporary);
  vi.stubEnv("PATH", root);
  for (const name of ["GEMINI_API_KEY", "GOOGLE_API_KEY"]) vi.stubEnv(name, undefined);
  return {
    ...replayed,
    home,
    file,
    temporary,
    settings: () => JSON.parse(readFileSync(file, "utf8")),
    save(content: unknown) {
      mkdirSync(home, { recursive: true });
      writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    },
  };
}

export const codesOf = ({ warnings }: { warnings: readonly { code: string }[] }) => warnings.map(({ code }) => code);
