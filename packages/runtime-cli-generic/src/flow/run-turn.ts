import { AgentError, type TurnEvent, type TurnRequest, type TurnResult } from "@understudy/core";
import { amendError } from "@understudy/core/internal";
import { type RunningProcess, startProcess } from "@understudy/process/internal";
import type { Cli, CliExit, CliTurn, TurnOutcome } from "./driver.ts";
import { type ClassifiedFailure, classify, classifyExit, failureError } from "./failure.ts";
import { LineFeeder, warnOfSkippedLine } from "./line-feeder.ts";
import { Monitor } from "./monitor.ts";
import { type PreparedTurn, prepareTurn } from "./prepare-turn.ts";

type StartResult = TurnResult | "session_lost" | "rerun";
type Events<Result> = AsyncGenerator<TurnEvent[], Result, undefined>;

/** The one flow of every CLI: a start, and another if its session was lost or its driver asks. */
export async function* runTurn(cli: Cli, first: TurnRequest): Events<TurnResult> {
  const events: TurnEvent[] = [];
  const warned = new Set<string>();
  const warn = (code: string, message: string): void => {
    if (!warned.has(message)) events.push({ type: "warning", code, message });
    warned.add(message);
  };
  let request = first;
  let rerun = false;
  while (true) {
    const result: StartResult = yield* start(cli, request, events, { rerun, warn });
    if (typeof result === "object") return result;
    if (result === "rerun") rerun = true;
    else {
      warn("session_not_resumed", `${cli.entry.id} cannot resume that session, so it continues from the transcript.`);
      request = { ...request, resume: undefined };
    }
  }
}

async function* start(
  cli: Cli,
  request: TurnRequest,
  events: TurnEvent[],
  given: Pick<CliTurn, "rerun" | "warn">,
): Events<StartResult> {
  const cleanUps: (() => unknown)[] = [];
  try {
    const prepared = await prepareTurn(cli, request, { ...given, defer: (cleanUp) => void cleanUps.push(cleanUp) });
    if (prepared === "session_lost") return prepared;
    return yield* supervise(cli, prepared, events);
  } finally {
    // One that fails must neither skip the others nor replace the turn's outcome.
    for (const cleanUp of cleanUps.reverse()) await Promise.allSettled([(async () => cleanUp())()]);
  }
}

async function* supervise({ entry, driver }: Cli, prepared: PreparedTurn, events: TurnEvent[]): Events<StartResult> {
  const { turn, sessionTag } = prepared;
  let running: RunningProcess | undefined;
  const monitor = new Monitor(turn, events, () => void running?.stop());
  const decoder = driver.decode(turn, monitor);
  const feeder = new LineFeeder(decoder, () => warnOfSkippedLine(turn));
  try {
    running = await startProcess(prepared.process);
    if (events.length > 0) yield events.splice(0);
    for await (const batch of running) {
      feeder.feed(batch, monitor);
      // A log line is no sign of life: a CLI that only complains must still meet the idle timeout.
      if (batch.stream === "stdout" || events.length > 0) yield events.splice(0);
    }
    monitor.close();
    const { code, signal } = monitor.lingered ? { code: 0, signal: undefined } : await running.exited;
    const exit = { code, signal, stderr: feeder.stderr };
    const outcome = monitor.failure ? undefined : await decoder.end(exit);
    if (events.length > 0) yield events.splice(0);

    if (outcome && "text" in outcome) {
      const sessionId = sessionTag === undefined || !outcome.sessionId ? undefined : outcome.sessionId + sessionTag;
      return { ...outcome, model: outcome.model ?? turn.model, sessionId };
    }
    const failure = monitor.failure ?? explain(turn, outcome, exit, monitor);
    const again = outcome && "rerun" in outcome && !turn.rerun ? "rerun" : failure.kind;
    // Starting again after a tool has run would be a blind replay.
    if ((again !== "rerun" && again !== "session_lost") || monitor.hasCalledTools) throw failureError(entry, failure);
    events.push({ type: "text-discard", partIds: [...monitor.partIds] });
    return again;
  } catch (error) {
    if (!AgentError.is(error) || !running || turn.access.permission === "read-only") throw error;
    throw decoder.mayHaveActed?.(error.kind) ? amendError(error, { sideEffects: true }) : error;
  } finally {
    monitor.close();
    await running?.stop();
  }
}

function explain(
  turn: CliTurn,
  outcome: TurnOutcome | undefined,
  exit: CliExit,
  { lastRetry }: Monitor,
): ClassifiedFailure {
  const { failure = "exit", said = exit.stderr } = outcome && "failure" in outcome ? outcome : {};
  return failure === "exit" ? classifyExit(turn, { ...exit, stderr: said }, lastRetry) : classify(turn, failure);
}
