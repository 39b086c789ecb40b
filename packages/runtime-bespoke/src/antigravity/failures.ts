import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { countOf, type Fields, parseJson, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import type { CliFailure } from "@understudy/runtime-cli-generic/internal";

const LOG_TAIL_BYTES = 64 * 1024;

/** The tools that it refused for want of an approval. */
export function refusedTools(result: Fields): string | undefined {
  const names = recordsOf(result.denied_actions).map(
    (denial) => stringOf(denial.display_name) ?? stringOf(denial.action),
  );
  return [...new Set(names.map((name) => name ?? "an unnamed tool"))].join(", ") || undefined;
}

/** Only a status that it states can fail a turn. */
export function statusOf(result: Fields): unknown {
  return result.status ?? "SUCCESS";
}

/** A failure that the result or stderr states outright, whatever the exit code. */
export function statedFailure(result: Fields, stderr: string): CliFailure | undefined {
  const [status, reason] = [statusOf(result), result.finished_reason];
  // Before 1.5.0 this ends in SUCCESS and exit code 0, with the answer cut off.
  if (reason === "print_timeout" || /^\[agy\] print timeout/m.test(stderr)) {
    return { kind: "timeout", message: "Its own print timeout ended the turn before the answer was complete." };
  }
  const report = recordOf(parseJson(/^AGY_ERROR: (.+)/m.exec(stderr)?.[1] ?? ""));
  const said = [stringOf(result.error), stringOf(report.short_error)].filter(Boolean);
  const isWhole = status === "SUCCESS" && !reason;
  if (isWhole && !report.short_error) return undefined;
  const ending = isWhole ? [] : [`It ended as ${JSON.stringify(status === "SUCCESS" ? reason : status)}.`];
  return {
    message: [...new Set(said.length > 0 ? said : [stderr.trim()]), ...ending].filter(Boolean).join("\n"),
    // Its `retryable` is true even for a spent quota, so that is not read.
    status: countOf(report.error_code),
    body: stringOf(report.status),
  };
}

/** With its quota spent it can exit 0 having printed nothing. Healthy runs log other errors, so only this one counts. */
export function loggedLimit(runFolder: string): CliFailure | undefined {
  const line = logTail(join(runFolder, "agy.log"))
    .split("\n")
    .findLast((text) => text.includes("RESOURCE_EXHAUSTED"));
  return line === undefined ? undefined : { message: line.slice(line.indexOf("RESOURCE_EXHAUSTED")) };
}

function logTail(path: string): string {
  let file: number | undefined;
  try {
    // The run can write here, so a link or a pipe in the log's place is not followed.
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const tail = Buffer.alloc(LOG_TAIL_BYTES);
    const length = readSync(file, tail, { position: Math.max(0, fstatSync(file).size - LOG_TAIL_BYTES) });
    return tail.toString("utf8", 0, length);
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
