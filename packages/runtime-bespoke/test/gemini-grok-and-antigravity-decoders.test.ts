import { Readable } from "node:stream";
import { CATALOG } from "@understudy/core/catalog";
import type { CliTurn, Report } from "@understudy/runtime-cli-generic/internal";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { OUTPUT_LIMITS } from "../../process/src/line-splitter.ts";
import { OutputReader } from "../../process/src/output-reader.ts";
import { LineFeeder } from "../../runtime-cli-generic/src/flow/line-feeder.ts";
import { AntigravityDecoder } from "../src/antigravity/decoder.ts";
import { GeminiDecoder } from "../src/gemini/decoder.ts";
import { GrokDecoder } from "../src/grok/decoder.ts";
import { init, result, say, tool, USAGE } from "./antigravity.ts";
import { capture, type Recording } from "./replay.ts";

type Vendor = keyof typeof DECODERS;

const DECODERS = { gemini: GeminiDecoder, grok: GrokDecoder, antigravity: AntigravityDecoder };
const ANSWER = "Größe 🎭 日本語";

const captures = (vendor: Vendor, ...names: string[]) => names.map((name) => capture(vendor, name));
/** The first of each succeeds. */
const RECORDINGS: Record<Vendor, Recording[]> = {
  gemini: captures("gemini", "tool-shell-and-write", "http-429-default-retries", "http-400-bad-key", "stream-eof"),
  grok: captures("grok", "tool-shell-and-write", "mcp", "perm-default", "stream-cut-no-retries"),
  antigravity: [
    {
      stdout: [
        init(),
        say("Looking."),
        tool(1, "call_mcp_tool", { parameters: { ServerName: "a", ToolName: "b" } }),
        say("Done.", { usage: USAGE }),
        result(),
      ],
    },
    { stdout: [init(), result({ response: "", denied_actions: [{ action: "command" }] })], stderr: "Denied.\n" },
    { stdout: [say("Half"), result({ status: "ERROR" })], stderr: 'AGY_ERROR: {"short_error":"Später"}', exitCode: 3 },
  ],
};

function decoding(vendor: Vendor, rerun = false) {
  const told: [string, unknown?][] = [];
  const note = (name: string) => (value?: unknown) => void told.push([name, value]);
  const [emit, retrying, responding, fail, finished] = ["emit", "retrying", "responding", "fail", "finished"].map(note);
  const turn = {
    entry: CATALOG[vendor],
    request: {},
    access: { permission: "full-access" },
    tmp: "/nowhere",
    rerun,
    warn: note("warn"),
    defer() {},
  } as unknown as CliTurn;
  const report = { emit, retrying, responding, fail, finished } as Report;
  return { told, decoder: new DECODERS[vendor](turn, report, undefined) };
}

/** Reads one pipe after the other, since nothing orders them, and each in the pieces that `cuts` make. */
async function decode(
  vendor: Vendor,
  { stdout = [], stderr = "", exitCode = 0 }: Recording,
  cuts: number[],
  lineEnd = "\n",
) {
  const { told, decoder } = decoding(vendor);
  const feeder = new LineFeeder(decoder, () => told.push(["skipped"]));
  const lines = stdout.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  const pipeOf = (text: string) => {
    const bytes = Buffer.from(text.replaceAll("Done.", ANSWER).replaceAll("\n", lineEnd));
    const ends = [...new Set([...cuts.map((cut) => cut % (bytes.length + 1)), bytes.length])].sort((a, b) => a - b);
    const pieces = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
    return Readable.from(slowly(pieces), { objectMode: false, highWaterMark: 0 });
  };
  for (const [out, error] of [
    [lines, ""],
    ["", stderr],
  ] as const) {
    const reader = new OutputReader(pipeOf(out), pipeOf(error), OUTPUT_LIMITS);
    for (let batch = await reader.read(); batch; batch = await reader.read()) feeder.feed(batch, {});
  }
  return { told, outcome: await decoder.end({ code: exitCode, signal: undefined, stderr: feeder.stderr }) };
}

/** A turn of the event loop between pieces keeps the stream from joining them again. */
async function* slowly(pieces: Buffer[]) {
  for (const piece of pieces) {
    if (piece.length > 0) yield piece;
    await new Promise(setImmediate);
  }
}

describe.each(["gemini", "grok", "antigravity"] as const)("%s", (vendor) => {
  const recordings = RECORDINGS[vendor];

  test("gives the same events for any split of the bytes, with either line end", async () => {
    const whole = await Promise.all(recordings.map((recording) => decode(vendor, recording, [])));
    expect(whole[0]?.outcome).toMatchObject({ text: ANSWER });
    const everyByte = Array.from({ length: 8000 }, (_, index) => index);
    const property = fc.asyncProperty(
      fc.nat(recordings.length - 1),
      fc.array(fc.nat(100_000), { maxLength: 60, size: "max" }),
      fc.constantFrom("\n", "\r\n"),
      async (index, cuts, lineEnd) => {
        expect(await decode(vendor, recordings[index] ?? {}, cuts, lineEnd)).toEqual(whole[index]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100, examples: [[0, everyByte, "\r\n"]] });
  });

  test("reports only well-formed events for records of any shape", async () => {
    const mutate = (value: unknown, draw: fc.GeneratorValue): unknown => {
      if (draw(fc.nat, 12) === 0) return draw(fc.jsonValue, { maxDepth: 1 });
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map((item) => mutate(item, draw));
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutate(item, draw)]));
    };
    const property = fc.asyncProperty(fc.constantFrom(...recordings), fc.gen(), async ({ stdout = [] }, draw) => {
      const { told, decoder } = decoding(vendor);
      for (const line of stdout)
        decoder.record({ ...(mutate(typeof line === "string" ? JSON.parse(line) : line, draw) as object) });
      const outcome = await decoder.end({ code: 0, signal: undefined, stderr: "" });
      for (const event of [outcome, ...told.flatMap(([name, value]) => (name === "emit" ? [value as object] : []))]) {
        if ("text" in event) expect(event.text).toBeTypeOf("string");
        if ("id" in event) expect(event.id).toBeTypeOf("string");
        if ("usage" in event) expect(Object.values(event.usage as object).filter((count) => !(count >= 0))).toEqual([]);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test("grok is given up after 90 s of silence under a terminal, but not once it has spoken", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [silent, speaking] = [decoding("grok", true), decoding("grok", true)];
  speaking.decoder.record({ type: "available_commands" });
  vi.advanceTimersByTime(90_000);
  expect(silent.told).toContainEqual(["fail", expect.objectContaining({ kind: "timeout" })]);
  expect(speaking.told.map(([name]) => name)).toEqual(["warn"]);
});
