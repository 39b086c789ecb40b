import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Fields, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import { pathsIn } from "./files.ts";
import type { Reader, TranscriptFormat } from "./format.ts";
import { type Step, type StepLog, said, textsOf } from "./steps.ts";

export const gemini: TranscriptFormat = {
  async files(home, cwd) {
    const projects = await pathsIn(join(home, ".gemini", "tmp"));
    const roots = await Promise.all(
      projects.map((path) => readFile(join(path, ".project_root"), "utf8").catch(() => "")),
    );
    // On Windows it writes the path in lower case.
    const isOurs = (root = ""): boolean => root.trim() === (process.platform === "win32" ? cwd.toLowerCase() : cwd);
    const ours = projects.filter((_, index) => isOurs(roots[index]));
    return (await Promise.all(ours.map((path) => pathsIn(join(path, "chats"))))).flat();
  },
  header: ({ sessionId, kind }) =>
    typeof sessionId === "string" ? { id: sessionId, isSubagent: kind === "subagent" } : undefined,
  reader,
};

/** The file is a log of edits to a list of messages. */
function reader(log: StepLog): Reader {
  // A request that fails, as at a limit, leaves no error: its prompt is just taken back.
  let unanswered: Step[] = [];
  let hasSummarised = false;

  function add(message: Fields): void {
    const steps = stepsOf(message);
    if (steps[0]?.type === "prompt") unanswered = [];
    // The model's reply to a summary only acknowledges it.
    const isReceipt = hasSummarised && steps.length === 1 && steps[0]?.type === "answer";
    hasSummarised = steps[0]?.type === "summary";
    log.set(String(message.id), { steps: isReceipt ? [] : steps });
  }

  return {
    read(row) {
      const { $set: set, $patch: patch, $rewindTo: rewindTo } = row;
      if (typeof rewindTo === "string") {
        const cut = log.cutFrom(rewindTo);
        unanswered = cut.length === 1 && cut[0]?.type === "prompt" ? cut : [];
      } else if (typeof row.id === "string" && typeof row.type === "string") add(row);
      else if (!set && !patch && !row.sessionId) return false;
      for (const message of recordsOf(recordOf(set).messages)) add(message);
      // What a compaction removes did happen, so it stays. Only a prompt that got no reply is taken back.
      const removed = [recordOf(patch).removeIds].flat().filter((id) => typeof id === "string");
      const [only] = removed;
      if (removed.length === 1 && only !== undefined && [...log.rows.keys()].at(-1) === only) {
        unanswered = log.cutFrom(only).filter(({ type }) => type === "prompt");
      }
      return true;
    },
    steps: () => [...log.steps(), ...unanswered],
  };
}

function stepsOf({ type, content, toolCalls }: Fields): Step[] {
  const texts = textsOf(content);
  if (type === "user") {
    if (recordsOf(content).some((part) => part.functionResponse)) return [];
    const isSummary = texts.some((text) => text.includes("<state_snapshot>"));
    return said(
      isSummary ? "summary" : "prompt",
      texts.filter((text) => !text.startsWith("<session_context>")),
    );
  }
  if (type !== "gemini") return [];
  const calls = recordsOf(toolCalls).flatMap(({ id, name, args, status, result }): Step[] => {
    const call: Step = { type: "call", id: String(id), name: String(name), input: args };
    const response = recordOf(recordOf(recordsOf(result)[0]?.functionResponse).response);
    const output = stringOf(response.output) ?? stringOf(response.error) ?? "";
    return status === "success" || status === "error"
      ? [call, { type: "result", id: call.id, output, isError: status === "error" }]
      : [call];
  });
  return [...said("answer", texts), ...calls];
}
