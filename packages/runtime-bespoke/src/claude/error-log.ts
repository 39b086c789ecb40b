import { readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The server's words for the request that just failed. An `api_retry` record has none, so a spent monthly limit would
 * pass for a brief throttle; the `--debug-file` has them before that record is printed.
 */
export function lastApiError(runFolder: string): string | undefined {
  try {
    const log = readFileSync(join(runFolder, "errors.log"), "utf8");
    const start = log.lastIndexOf("API error (attempt ");
    return start === -1 ? undefined : /^API error \(attempt [\d/]+\): (?:\d{3} )*(.+)/.exec(log.slice(start))?.[1];
  } catch {
    return undefined;
  }
}
