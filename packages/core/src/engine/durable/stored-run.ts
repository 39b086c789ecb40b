import { AgentError, messageOf } from "../../contract/agent-error.ts";
import { type JsonValue, toJson } from "../../contract/json.ts";
import { redactKeyShapes, redactValue, type Secrets } from "../../contract/redact.ts";
import type { AgentRequest } from "../../contract/request.ts";
import type { StateStore } from "../../contract/state-store.ts";
import { invalid, quote } from "../../contract/text/invalid-input.ts";
import { shortenFields } from "../../contract/text/shorten.ts";
import type { AnswerEntry, JournalEntry } from "../journal/entries.ts";
import { readOutput } from "../leaf/structured-output.ts";
import type { Policy } from "../policy.ts";
import type { ActiveRun } from "../run/active-run.ts";
import type { RunScope } from "../run/create-run.ts";
import { sleep, untilAborted } from "../run/timers.ts";
import { digest } from "../secrets/digest.ts";
import { closeCrashed } from "./close-crashed.ts";
import { createHead, type Head, JournalPages, readHead } from "./journal-pages.ts";
import { Lease } from "./lease.ts";

const MAX_POLL_MS = 500;
/** A store that hangs must not hold up an abort for longer. The last writes go on without the run. */
const ABORT_GRACE_MS = 500;
const MAX_FIELD_LENGTH = 100_000;

/** A run's journal in a store, and the lease on it. */
export class StoredRun {
  readonly sessionId: string;
  /** What earlier calls wrote, with a crashed attempt closed. */
  readonly entries: readonly JournalEntry[];
  readonly answer: AnswerEntry | undefined;
  readonly #storedCount: number;
  readonly #lease: Lease;
  readonly #pages: JournalPages;
  readonly #scope: RunScope;
  #pending: JsonValue[] = [];
  #writing: Promise<void> = Promise.resolve();
  #failure: AgentError | undefined;

  private constructor(head: Head, stored: JournalEntry[], lease: Lease, pages: JournalPages, scope: RunScope) {
    this.sessionId = head.sessionId;
    this.entries = [...stored, ...closeCrashed(stored)];
    this.answer = stored.findLast((entry) => entry.type === "answer");
    this.#storedCount = stored.length;
    this.#lease = lease;
    this.#pages = pages;
    this.#scope = scope;
    lease.hold((cause) => this.#fail(cause));
  }

  /** Waits while another call works on the run. Fails `unavailable` without the store: the work could be done twice. */
  static async open(
    store: StateStore,
    request: AgentRequest<unknown>,
    policy: Policy,
    scope: RunScope,
  ): Promise<StoredRun> {
    const { runId = "", tenant, prompt } = request;
    const { signal } = scope;
    const [name, promptDigest] = await Promise.all([digest([tenant, runId]), digest(prompt)]);
    const [key, lease] = [`journal/${name}`, new Lease(store, `lease/${name}`)];

    async function checkedHead(): Promise<Head | undefined> {
      const head = await readHead(store, key);
      if (!head || head.promptDigest === promptDigest) return head;
      throw invalid(`The runId ${quote(runId)} belongs to a run with another prompt. Give each task its own id.`);
    }

    async function load(): Promise<[Head, JournalEntry[], JournalPages]> {
      for (let waitMs = 20; !(await lease.take()); waitMs = Math.min(MAX_POLL_MS, waitMs * 2)) {
        await checkedHead();
        await sleep(waitMs, signal);
      }
      const head =
        (await checkedHead()) ?? (await createHead(store, key, { promptDigest, sessionId: policy.sessionId }));
      const pages = new JournalPages(store, key, head, lease.holder);
      return [head, await pages.read(), pages];
    }

    const loading = load();
    try {
      const [head, entries, pages] = await untilAborted(loading, signal);
      return new StoredRun(head, entries, lease, pages, scope);
    } catch (cause) {
      const release = (): Promise<void> => lease.release();
      await untilAborted(loading.then(release, release), signal).catch(() => {});
      if (AgentError.is(cause)) throw cause;
      const message = `The run ${quote(runId)} was not started, as its journal cannot be read: ${messageOf(cause)}`;
      throw new AgentError({ kind: "unavailable", scope: "request", message, cause });
    }
  }

  /** Stores the run's journal from now on. */
  follow({ journal, controls }: ActiveRun<unknown>): void {
    journal.onAppend = (entry) => {
      this.#pending.push(storedForm(entry, [...controls.secrets]));
      // A success is written with its answer, so that no crash can come between the two.
      const isSuccess = entry.type === "attempt-end" && entry.attempt.outcome === "succeeded";
      if (!isSuccess && entry.type !== "files") void this.flush();
    };
    for (const entry of journal.entries.slice(this.#storedCount)) journal.onAppend(entry);
  }

  /** Resolves when all entries so far are stored, or when the run has been stopped. */
  readonly flush = (): Promise<void> => {
    this.#writing = this.#writing.then(async () => {
      const entries = this.#pending;
      this.#pending = [];
      if (entries.length === 0 || this.#failure) return;
      await this.#pages.write(entries).then(
        (isWritten) => isWritten || this.#fail(),
        (cause: unknown) => this.#fail(cause),
      );
    });
    return untilAborted(this.#writing, this.#scope.signal).catch(() => {});
  };

  /** An answer is worth more than its record, so failing to store it is only a warning. */
  async finish(run: ActiveRun<unknown>): Promise<void> {
    await this.flush();
    if (!this.#failure) return;
    run.warn({ code: "run_not_stored", message: `The answer is not in the store. ${this.#failure.message}` });
  }

  /** The stored output as the caller's schema gives it, which may be more than JSON holds. */
  async outputFor<T>({ output: schema, runId = "" }: AgentRequest<T>): Promise<T> {
    if (!schema) return undefined as T;
    const { text = "", output } = this.answer ?? {};
    for (const result of [{ text }, { text, output }]) {
      const checked = await readOutput(schema, result);
      if (checked.ok) return checked.value;
    }
    throw invalid(`The stored answer of the run ${quote(runId)} does not match this request's output schema.`);
  }

  async close(): Promise<void> {
    void this.flush();
    const closing = this.#writing.then(() => this.#lease.release());
    await untilAborted(closing, this.#scope.signal, ABORT_GRACE_MS).catch(() => {});
  }

  #fail(cause?: unknown): void {
    const reason = cause === undefined ? "another call has taken it over." : `the store failed: ${messageOf(cause)}`;
    const message = `The run was stopped because ${reason} Call again with the same runId.`;
    this.#failure ??= new AgentError({ kind: "unavailable", scope: "request", message, cause });
    this.#scope.stop(this.#failure);
  }
}

/** What a tool has seen may hold anybody's key, so there the keys that we do not know are removed by their shape. */
function storedForm(entry: JournalEntry, secrets: Secrets): JsonValue {
  const known = redactValue(toJson(entry), secrets);
  if (entry.type === "answer" || entry.type === "files" || entry.type === "rollback") return known as JsonValue;
  const stored = shortenFields(redactKeyShapes(known), MAX_FIELD_LENGTH) as JournalEntry;
  if (stored.type !== "attempt-end") return stored as JsonValue;
  // A patch that was cut would not apply.
  const { patch } = (known as typeof stored).attempt;
  return toJson({ ...stored, attempt: { ...stored.attempt, patch } });
}
