import { readdirSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { runInNewContext } from "node:vm";
import { CATALOG, type CatalogEntry } from "@understudy/core/catalog";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LineSplitter, OUTPUT_LIMITS } from "../../process/src/line-splitter.ts";
import { LineFeeder } from "../src/flow/line-feeder.ts";
import { decodeFromEntry } from "../src/generic/decoder.ts";
import { DOCUMENTED } from "./documented.ts";
import { asLines, recorded } from "./replay.ts";

const SEEDED = { seed: 20_261_226, numRuns: 60 };
const own = (format): CatalogEntry => ({ id: format, output: { format } });

const SAMPLES: [name: string, entry: CatalogEntry, stdout: string][] = [
  ...readdirSync(new URL("./fixtures/recorded", import.meta.url))
    .map((file) => file.replace(".json", ""))
    .map((name) => [name, CATALOG[name.split("-")[0]], recorded(name).stdout])
    .filter(([, , stdout]) => stdout),
  ...Object.entries(DOCUMENTED).map(([id, records]) => [id, CATALOG[id], asLines(records).replace("hi.", "한글 😀")]),
  ["text", own("text"), "\uFEFF\u001b[1m한글\u001b[0m\r\n\r\n€ 😀"],
  ["json", own("json"), 'Banner\r\n[{\r\n"result": "€ 😀"\r\n}]\r\n'],
];

/** Everything that the decoder reports for these chunks of stdout, and its outcome. */
function decode(entry: CatalogEntry, chunks: readonly Uint8Array[]) {
  const told: unknown[][] = [];
  const state: { failure?: unknown } = {};
  const note =
    (what: string) =>
    (...values: unknown[]) =>
      void told.push([what, ...values]);
  const report = {
    emit: note("emit"),
    retrying: note("retrying"),
    responding: note("responding"),
    finished: note("finished"),
    fail: (failure) => Object.assign(state, { failure }),
  };
  const onlyStdout = { ...entry, output: { ...entry.output, watch: undefined, file: undefined } };
  const decoder = decodeFromEntry({ entry: onlyStdout, request: {}, tmp: "", warn: note("warn") }, report);
  const feeder = new LineFeeder(decoder, note("skipped"));
  const [text, splitter] = [new StringDecoder(), new LineSplitter(OUTPUT_LIMITS)];
  for (const chunk of chunks) feeder.feed({ stream: "stdout", lines: splitter.push(text.write(chunk)) }, state);
  feeder.feed({ stream: "stdout", lines: [...splitter.push(text.end()), ...splitter.flush()] }, state);
  return { told, outcome: state.failure ? state : decoder.end({ code: 0, signal: undefined, stderr: "" }) };
}

function cutAt(bytes: Buffer, places: readonly number[]): Buffer[] {
  const edges = [0, ...places.map((place) => place % bytes.length).sort((a, b) => a - b), bytes.length];
  return edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
}

/** A copy with the value that `route` leads to replaced. */
function replaced(value: unknown, [step, ...route]: readonly number[], replacement: unknown): unknown {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], route, replacement) });
}

describe.each(SAMPLES)("%s", (_, entry, stdout) => {
  const bytes = Buffer.from(stdout);

  test("any split of the bytes gives the same events", () => {
    const whole = decode(entry, [bytes]);
    expect(whole.told.length > 0 || "failure" in whole.outcome).toBe(true);
    expect(decode(entry, cutAt(bytes, [...bytes.keys()]))).toEqual(whole);
    const places = fc.array(fc.nat(), { maxLength: 40 });
    fc.assert(
      fc.property(places, (cuts) => void expect(decode(entry, cutAt(bytes, cuts))).toEqual(whole)),
      SEEDED,
    );
  });

  if (entry.output.format !== "jsonl") return;
  const records = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  test("records of a new shape, in any order, give well-formed events and never a throw", () => {
    const route = fc.array(fc.nat(), { minLength: 1, maxLength: 5 });
    const altered = fc.tuple(fc.constantFrom(...records), route, fc.jsonValue({ maxDepth: 2 }));
    const line = fc.oneof(
      fc.constantFrom(...records),
      altered.map((parts) => replaced(...parts)),
      fc.string(),
    );
    fc.assert(
      fc.property(fc.array(line, { maxLength: 20, size: "max" }), (lines) => {
        const { told, outcome } = decode(entry, [Buffer.from(asLines(lines))]);
        const calls = new Set<string>();
        for (const [, event] of told.filter(([what]) => what === "emit")) {
          if (event.type.endsWith("-delta")) expect(event.text).toMatch(/./s);
          if (event.type === "tool-call") expect(calls.has(event.id)).toBe(false);
          if (event.type === "tool-call") calls.add(event.id);
          if (event.type === "tool-result") expect(calls).toContain(event.id);
          if (event.type === "usage")
            for (const count of Object.values(event.usage)) expect(count).toBeGreaterThanOrEqual(0);
        }
        expect("failure" in outcome || typeof outcome.text === "string").toBe(true);
      }),
      SEEDED,
    );
  });

  if (!entry.output.rules.some((rule) => rule.end)) return;

  test("output that stops before its closing record is never an answer", () => {
    const lastLine = bytes.lastIndexOf("\n", -2) + 1;
    const firstEnd = entry.id === "opencode" ? bytes.indexOf('{"type":"step_finish"') : lastLine;
    fc.assert(
      fc.property(fc.nat(Math.max(firstEnd, 0)), (length) => {
        expect(decode(entry, [bytes.subarray(0, length)]).outcome).toHaveProperty("failure");
      }),
      SEEDED,
    );
  });
});

describe("the catalog's patterns", () => {
  const clis = Object.values(CATALOG).filter(({ binary }) => binary);
  const patterns = [...new Set(clis.flatMap(patternsOf))];

  /** Texts that keep a pattern almost matching: its own words, from each start to each end, and runs of one character. */
  function nearMisses(pattern: string): string[] {
    const words = pattern
      .replace(/\(\?<\w+>|\\[a-z]|\{[\d,]+\}|[\\^$()*+?[\]]/gi, "\0")
      .split(/[\0|.]+/)
      .filter(Boolean);
    const openings = words.map((_, count) => words.slice(0, count + 1).join("x"));
    const runs = [" ", "\n", "a", "1", "/", "-", '"'];
    const fill = (unit: string) => unit.repeat(Math.ceil(150_000 / unit.length));
    return [...new Set([...words, ...openings, ...runs])].map(fill).concat(runs.map((run) => words[0] + fill(run)));
  }

  // At this length a linear pattern takes a millisecond and a quadratic one over ten seconds, so load cannot decide it.
  function finishes(pattern: string, flags: string, timeout: number): boolean {
    const texts = nearMisses(pattern);
    try {
      return runInNewContext(
        "texts.forEach((text) => regex.test(text)); true",
        { texts, regex: new RegExp(pattern, flags) },
        { timeout },
      );
    } catch {
      return false;
    }
  }

  test.each(patterns)("%s takes linear time", (pattern) => {
    const prefixesPrompt = clis.some(({ promptEscapes }) => promptEscapes?.command?.pattern === pattern);
    expect(finishes(pattern, prefixesPrompt ? "i" : "im", 8000)).toBe(true);
  });

  test("and the check catches one that does not", () => {
    expect(finishes("\\s*x", "i", 200)).toBe(false);
  });
});

function patternsOf({ auth, failures = [], efforts, promptEscapes, probes, output }) {
  return [
    ...[...failures, ...(output?.rules ?? [])].map(({ pattern }) => pattern),
    ...Object.keys(efforts?.models ?? {}),
    ...[auth?.ownEndpoints, promptEscapes?.command?.pattern, output?.strip, output?.errorNotice],
    ...[probes?.status?.signedIn, probes?.status?.signedOut, probes?.models?.line],
  ].filter((pattern) => pattern !== undefined);
}
