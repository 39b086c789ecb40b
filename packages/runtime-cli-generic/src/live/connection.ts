import { PassThrough } from "node:stream";
import type { TurnRequest } from "@understudy/core";
import { overrideEntry } from "@understudy/core/catalog";
import { type Fields, untilAborted, whenAborted } from "@understudy/core/internal";
import { type RunningProcess, startProcess } from "@understudy/process/internal";
import { CleanUps } from "../flow/clean-ups.ts";
import { type Conclusion, conclude, type Events, withUnseenEffects } from "../flow/conclude.ts";
import type { Cli, CliExit, CliTurn, LiveClient, LiveDriver, TurnOutcome } from "../flow/driver.ts";
import { LineFeeder, warnOfSkippedLine } from "../flow/line-feeder.ts";
import { type PreparedConnection, prepareConnection } from "../flow/prepare-connection.ts";
import { prepareTurn } from "../flow/prepare-turn.ts";
import type { Start } from "../flow/print-turn.ts";
import { Leftovers } from "./leftovers.ts";
import { TurnChannel } from "./turn-channel.ts";
import { TurnTools } from "./turn-tools.ts";

interface Started {
  readonly prepared: PreparedConnection;
  readonly running: RunningProcess;
  readonly client: LiveClient;
  readonly feeder: LineFeeder;
  readonly leftovers: Leftovers;
  /** Settles with the handshake: `undefined` when it went well. */
  readonly opened: Promise<TurnOutcome | undefined>;
}

export interface Opening {
  readonly first: TurnRequest;
  readonly rerun: boolean;
  /** What must have happened before the process starts. */
  readonly after: Promise<void> | undefined;
}

export interface TurnTerms {
  /** It was opened before this turn came, so it may have died since. */
  readonly hasWaited: boolean;
  /** Its session can be continued here, even where no other process could open it. */
  readonly mayBeKept: boolean;
}

/** For a CLI to save its session and exit once stdin has closed, or to stop what a turn left running. */
const WIND_DOWN_MS = 1000;

/** A CLI in two-way mode, and the turns on it. It starts at once. A turn that gives no answer leaves it unusable. */
export class Connection {
  /** Fires when the process has ended, or is being ended. */
  readonly ended: AbortSignal;
  /** Its handshake went well, so a turn may have reached the CLI. */
  hasOpened = false;
  readonly #input = new PassThrough();
  readonly #ending = new AbortController();
  readonly #cleanUps = new CleanUps();
  readonly #tools: TurnTools;
  readonly #started: Promise<Started | "session_lost">;
  /** Those of the setup, which hold for every turn. */
  readonly #warnings = new Map<string, string>();
  #running: RunningProcess | undefined;
  #client: LiveClient | undefined;
  #channel: TurnChannel | undefined;
  /** Why its output could not be read. */
  #breakdown: { readonly error: unknown } | undefined;
  /** Its latest turn ended with an answer, and no other has begun. */
  #hasAnswered = false;
  #hasCalledTools = false;
  #closed: Promise<void> | undefined;

  constructor(cli: Cli, driver: LiveDriver, { first, rerun, after }: Opening) {
    this.ended = this.#ending.signal;
    const ofNoTurn = { prompt: "", history: [], images: undefined, wholeRecord: undefined, inbox: undefined };
    const request = { ...first, ...ofNoTurn, deadline: undefined, maxCostUsd: undefined, signal: this.ended };
    const onHook = driver.usesHook?.(request) ? (input: Fields) => this.#client?.hook?.(input) : undefined;
    this.#tools = new TurnTools(request, () => this.#channel, onHook);
    this.#started = Promise.resolve(after).then(() => this.#start(cli, driver, request, rerun));
    this.#started.catch(() => {});
  }

  /** Whether it got as far as being able to take a turn. Never rejects. */
  async isReady(): Promise<boolean> {
    try {
      const started = await this.#started;
      return started !== "session_lost" && (await untilAborted(started.opened, this.ended)) === undefined;
    } catch {
      return false;
    }
  }

  /** `dead`: it ended by itself before it had done anything, so another connection can take the turn. */
  async *runTurn({ request, events, rerun, warn }: Start, terms: TurnTerms): Events<Conclusion | "dead"> {
    const stopFollowing = whenAborted(request.signal, () => this.#ending.abort(request.signal.reason));
    const cleanUps = new CleanUps();
    try {
      const started = await this.#started;
      if (started === "session_lost") return started;
      const { prepared, running, client, feeder } = started;
      running.keepHostAlive(true);
      const resume = this.#resumeFor(request, prepared);
      this.#hasAnswered = false;
      const turn = await prepareTurn(prepared, request, { resume, rerun, warn, defer: cleanUps.defer });
      const channel = new TurnChannel(turn, events, () => this.#ending.abort());
      const { monitor } = channel;
      try {
        this.#channel = channel;
        for (const [message, code] of this.#warnings) warn(code, message);
        const outcome = yield* channel.until(this.#outcomeOf(turn, started, channel));
        request.signal.throwIfAborted();
        if (this.#breakdown) throw this.#breakdown.error;
        const isUntouched = !channel.hasReported && !monitor.failure && !monitor.lastRetry && !client.mayHaveActed?.();
        if (terms.hasWaited && this.ended.aborted && isUntouched) return "dead";
        const { code, signal } = this.ended.aborted ? await running.exited : { code: 0, signal: undefined };
        const exit: CliExit = { code, signal, stderr: feeder.stderr };
        const sessionTag = prepared.isResumable || terms.mayBeKept ? prepared.sessionTag : undefined;
        const ending = { turn, monitor, outcome: monitor.failure ? undefined : outcome, exit, sessionTag };
        const conclusion = conclude(ending);
        this.#hasAnswered = typeof conclusion === "object";
        this.#hasCalledTools = monitor.hasCalledTools || client.mayHaveActed?.() === true;
        return conclusion;
      } catch (error) {
        throw withUnseenEffects(error, turn, client);
      } finally {
        channel.close();
        this.#channel = undefined;
      }
    } finally {
      stopFollowing();
      await cleanUps.run();
    }
  }

  /** Stops whatever the turn left running, and lets the host exit. `false` if it is not fit to be kept. */
  async rest(): Promise<boolean> {
    const started = await this.#started;
    if (started === "session_lost") return false;
    const { prepared, running, client, feeder, leftovers } = started;
    feeder.forgetStderr();
    prepared.home.save();
    await this.#tools.closeServers();
    if (!this.#hasCalledTools) await leftovers.noteOwn();
    else if (!(await isInTime(client.rest?.())) || (await leftovers.exist())) return false;
    running.keepHostAlive(false);
    return true;
  }

  /** Ends the process tree and removes what the connection made. Never rejects. */
  close(): Promise<void> {
    this.#closed ??= this.#shutDown();
    return this.#closed;
  }

  async #shutDown(): Promise<void> {
    this.#running?.keepHostAlive(true);
    if (this.#hasAnswered && this.#running && !this.ended.aborted) {
      this.#input.end();
      await isInTime(this.#running.exited);
    }
    this.#ending.abort();
    await Promise.allSettled([this.#started]);
    await this.#running?.stop();
    await this.#cleanUps.run();
  }

  async #start(cli: Cli, driver: LiveDriver, request: TurnRequest, rerun: boolean): Promise<Started | "session_lost"> {
    const { defer } = this.#cleanUps;
    const warn = (code: string, message: string): void => void this.#warnings.set(message, code);
    defer(() => this.#tools.closeServers());
    const entry = overrideEntry(cli.entry, driver.entry);
    const live = { entry, lastingHome: driver.lastingHome, tools: this.#tools, current: () => this.#channel?.request };
    const prepared = await prepareConnection(cli, request, { warn, defer, live });
    if (prepared === "session_lost") return prepared;
    const setup = await prepareTurn(prepared, request, { resume: prepared.resume, rerun, warn, defer });
    const process = await prepared.processFor(setup, await driver.plan(setup));
    const input = this.#input.on("error", () => {});
    const running = await startProcess({ ...process, input });
    this.#running = running;
    const client = driver.connect(setup, (message) => void input.write(`${JSON.stringify(message)}\n`));
    this.#client = client;
    defer(() => client.close?.());
    const feeder = new LineFeeder(client, () => {
      const warnNow = (code: string, message: string): void =>
        this.#channel?.report.emit({ type: "warning", code, message });
      warnOfSkippedLine({ entry, warn: warnNow });
    });
    void this.#read(running, feeder);
    const leftovers = new Leftovers(running, driver.helpers);
    const opened = client.open().finally(() => (cli.options.keepAliveMs ? leftovers.noteOwn() : undefined));
    opened.catch(() => {});
    return { prepared, running, client, feeder, leftovers, opened };
  }

  async #read(running: RunningProcess, feeder: LineFeeder): Promise<void> {
    try {
      for await (const batch of running) {
        const channel = this.#channel;
        feeder.feed(batch, channel?.monitor ?? {});
        // A log line is no sign of life: a CLI that only complains must still meet the idle timeout.
        if (batch.stream === "stdout") channel?.touch();
        await channel?.delivered();
      }
    } catch (error) {
      if (!this.ended.aborted) this.#breakdown = { error };
    }
    this.#ending.abort();
  }

  /** A later turn continues the session that the process already holds. */
  #resumeFor({ resume }: TurnRequest, prepared: PreparedConnection): TurnRequest["resume"] {
    if (!resume || !(this.#hasAnswered || prepared.resume)) return undefined;
    return { ...resume, id: resume.id.slice(0, resume.id.length - prepared.sessionTag.length) };
  }

  async #outcomeOf(turn: CliTurn, { client, opened }: Started, { report }: TurnChannel): Promise<TurnOutcome> {
    try {
      const failure = await untilAborted(opened, this.ended);
      this.ended.throwIfAborted();
      this.hasOpened = failure === undefined;
      return failure ?? (await untilAborted(client.runTurn(turn, report), this.ended));
    } catch (error) {
      if (this.ended.aborted) return { failure: "exit" };
      throw error;
    }
  }
}

function isInTime(work: Promise<unknown> | undefined): Promise<boolean> {
  return untilAborted(work, AbortSignal.timeout(WIND_DOWN_MS)).then(
    () => true,
    () => false,
  );
}
