import { readdirSync } from "node:fs";
import { PassThrough } from "node:stream";
import type { TurnEvent } from "@understudy/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { OUTPUT_LIMITS } from "../../process/src/line-splitter.ts";
import { OutputReader } from "../../process/src/output-reader.ts";
import { LineFeeder } from "../../runtime-cli-generic/src/flow/line-feeder.ts";
import { ClaudeDecoder } from "../src/claude/decoder.ts";
import { CodexDecoder } from "../src/codex/decoder.ts";
import { answerOf, capture, type Vendor } from "./replay.ts";

const EXIT = { code: 0, signal: undefined, stderr: "" };

/** A decoder, and everything that it reports. */
function listen(vendor: Vendor) {
  const events: TurnEvent[] = [];
  const notices: unknown[] = [];
  const report = {
    emit: (event: TurnEvent) => events.push(event),
    retrying: (notice: unknown) => notices.push({ notice, after: events.length }),
    fail: (failure: unknown) => notices.push({ failure, after: events.length }),
    responding() {},
    finished() {},
  };
  const access = { permission: "read-only", sandboxed: false, tools: "read-only" } as const;
  const turn = { resume: undefined, tmp: "/no/such/folder", access };
  return { decoder: new (vendor === "claude" ? ClaudeDecoder : CodexDecoder)(turn, report), events, notices };
}

/** Sends stdout along the path that a real pipe takes, one read for each piece between the cuts. */
async function decode(vendor: Vendor, bytes: Buffer, cuts: readonly number[]) {
  const { decoder, events, notices } = listen(vendor);
  const stdout = new PassThrough();
  const reader = new OutputReader(stdout, new PassThrough().end(), OUTPUT_LIMITS);
  const feeder = new LineFeeder(decoder, () => notices.push("skipped"));
  const reading = (async () => {
    for (let batch = await reader.read(); batch; batch = await reader.read()) feeder.feed(batch, {});
  })();
  const edges = [0, ...cuts.toSorted((first, second) => first - second)];
  for (const [index, edge] of edges.entries()) {
    stdout.write(bytes.subarray(edge, edges[index + 1]));
    await new Promise(setImmediate);
  }
  stdout.end();
  await reading;
  return { outcome: decoder.end(EXIT), events, notices };
}

describe.each(["claude", "codex"] as const)("%s", (vendor) => {
  const recordings = readdirSync(new URL(`./fixtures/${vendor}`, import.meta.url)).map(
    (file) => capture(vendor, file.replace(".json", "")).stdout,
  );

  test("any split of a recording, with either line end, gives the same events and outcome", async () => {
    for (const lines of recordings) {
      const whole = await decode(vendor, Buffer.from(lines.join("\n")), []);
      const property = fc.asyncProperty(fc.constantFrom("\n", "\r\n"), fc.gen(), async (lineEnd, draw) => {
        const bytes = Buffer.from(lines.map((line) => line + lineEnd).join(""));
        const cuts = draw(fc.array, fc.nat(bytes.length), { maxLength: 40, size: "max" });
        expect(await decode(vendor, bytes, cuts)).toEqual(whole);
      });
      await fc.assert(property, { seed: 1, numRuns: 10 });
    }
  });

  test("any answer survives a split at every byte", async () => {
    const property = fc.asyncProperty(fc.string({ unit: "binary", minLength: 1 }), async (text) => {
      const lines = answerOf(vendor, text).map((record) => JSON.stringify(record));
      const bytes = Buffer.from(lines.join("\n"));
      const { outcome, events } = await decode(vendor, bytes, [...bytes.keys()]);
      expect(outcome).toMatchObject({ text });
      expect(events).toMatchObject([{ type: "text-delta", text }]);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test("no recording that is cut off before its last record ends is an answer", async () => {
    const bytes = Buffer.from(capture(vendor, "recommended").stdout.join("\n"));
    expect((await decode(vendor, bytes, [])).outcome).toMatchObject({ text: "Done." });
    const property = fc.asyncProperty(fc.nat(bytes.length - 1), async (length) => {
      expect((await decode(vendor, bytes.subarray(0, length), [])).outcome).toHaveProperty("failure");
    });
    await fc.assert(property, { seed: 1, numRuns: 50, examples: [[bytes.length - 1]] });
  });

  test("no change to a field's shape makes the decoder throw or emit a malformed event", () => {
    const mutate = (value: unknown, draw: fc.GeneratorValue): unknown => {
      if (draw(fc.nat, 12) === 0) return draw(fc.jsonValue, { maxDepth: 1 });
      if (Array.isArray(value)) return value.map((item) => mutate(item, draw));
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutate(item, draw)]));
    };
    const recommended = capture(vendor, "recommended").stdout;
    const property = fc.property(fc.constantFrom(...recordings), fc.gen(), (lines, draw) => {
      const { decoder, events } = listen(vendor);
      for (const line of [...recommended, ...lines]) {
        decoder.record({ ...(mutate(JSON.parse(String(line)), draw) as object) });
      }
      decoder.end(EXIT);
      for (const event of events) {
        if ("text" in event) expect(event.text).toBeTypeOf("string");
        if ("id" in event) expect(event.id).toBeTypeOf("string");
        if ("usage" in event) expect(Object.values(event.usage).every((count) => count >= 0)).toBe(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
