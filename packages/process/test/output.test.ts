import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { OUTPUT_LIMITS } from "../src/line-splitter.ts";
import { OutputReader } from "../src/output-reader.ts";
import { underTerminal } from "../src/terminal.ts";
import { firstLine, isAlive, nodeCommand, readAll, scratchFolder, start } from "./children.ts";

const FLOOD = (text: string) => `const chunk = ${text}; for (;;) try { fs.writeSync(1, chunk) } catch {}`;

describe("output", () => {
  test("both streams arrive as lines, with blank ones and an unfinished last one", async () => {
    const child = await start(`process.stdout.write("a\\r\\n\\nb"); console.error("c"); process.exitCode = 4`);
    expect(await readAll(child)).toEqual({ stdout: ["a", "", "b"], stderr: ["c"] });
    expect(await child.exited).toEqual({ code: 4 });
  });

  test("any split of the same bytes gives the same lines", async () => {
    const line = fc.string({ unit: fc.constantFrom("a", "é", "한", "😀", "\u2028", " ") });
    const property = fc.asyncProperty(
      fc.array(line),
      fc.boolean(),
      fc.infiniteStream(fc.nat(6)),
      async (lines, crlf, sizes) => {
        const [stdout, stderr] = [new PassThrough(), new PassThrough().end()];
        const reader = new OutputReader(stdout, stderr, OUTPUT_LIMITS);
        let bytes = Buffer.from(lines.map((text) => text + (crlf ? "\r\n" : "\n")).join(""));
        const writing = (async () => {
          for (const size of sizes) {
            if (bytes.length === 0) break;
            stdout.write(bytes.subarray(0, size + 1));
            bytes = bytes.subarray(size + 1);
            await new Promise(setImmediate);
          }
          stdout.end();
        })();
        const read: string[] = [];
        for (let batch = await reader.read(); batch; batch = await reader.read()) read.push(...batch.lines);
        await writing;
        expect(read).toEqual(lines);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("a reader that waits blocks the child, and loses nothing", async () => {
    const cwd = scratchFolder();
    // The child says how far it had come when a write first stayed pending, or when it had written everything.
    const child = await start(
      `const tell = (blocks) => fs.existsSync("told") || (fs.writeFileSync("draft", String(blocks)), fs.renameSync("draft", "told"));
      console.log("ready");
      (function write(blocks) {
        if (blocks === 1000) return tell(blocks);
        const pending = setTimeout(() => tell(blocks), 500);
        process.stdout.write("0123456789\\n".repeat(1000), () => (clearTimeout(pending), write(blocks + 1)));
      })(0)`,
      { cwd },
    );
    const first = await child.read();
    await vi.waitUntil(() => existsSync(join(cwd, "told")), { timeout: 20_000 });
    expect(Number(readFileSync(join(cwd, "told"), "utf8"))).toBeLessThan(200);
    expect((first?.lines.length ?? 0) + (await readAll(child)).stdout.length).toBe(1e6 + 1);
  });

  test("output is still there for a reader that comes long after the exit", async () => {
    const child = await start(`console.log("x".repeat(1e5)); console.log("last")`);
    await child.exited;
    await delay(400);
    expect((await readAll(child)).stdout.map((line) => line.length)).toEqual([1e5, 4]);
  });

  test("a child that closes its pipes and works on is left to finish", async () => {
    const child = await start("", { command: { file: "/bin/sh", args: ["-c", "exec >&- 2>&-; sleep 0.4; exit 5"] } });
    await readAll(child);
    expect(await child.exited).toEqual({ code: 5 });
  });

  test("an endless line is refused at the stated limit, and the child is ended", async () => {
    const child = await start(FLOOD(`"x".repeat(65536)`));
    await expect(readAll(child)).rejects.toMatchObject({
      kind: "protocol",
      message: expect.stringContaining("a line of more than 67108864"),
    });
    expect(isAlive(child.pid)).toBe(false);
  });

  test("endless lines are refused at the total limit", async () => {
    const child = await start(FLOOD(`"x\\n".repeat(100)`), { limits: { lineCharacters: 10, totalCharacters: 5000 } });
    await expect(readAll(child)).rejects.toThrow("more than 5000 characters");
  });
});

describe("input", () => {
  test("stdin is written whole and closed", async () => {
    const input = "é😀\n".repeat(100_000);
    const child = await start(
      `let n = 0; process.stdin.on("data", (d) => n += d.length).on("end", () => console.log(n))`,
      { input },
    );
    expect(await firstLine(child)).toBe(String(Buffer.byteLength(input)));
  });

  test("a stream keeps stdin open until it ends", async () => {
    const input = new PassThrough();
    const child = await start(`console.log("ready"); process.stdin.pipe(process.stdout)`, { input });
    await firstLine(child);
    input.end("later");
    expect((await readAll(child)).stdout).toEqual(["later"]);
  });

  test("a child that never reads a large input just exits", async () => {
    const child = await start("process.exit(2)", { input: "x".repeat(5e6) });
    await readAll(child);
    expect(await child.exited).toEqual({ code: 2 });
  });

  const hostile = ["$(touch x)", "`id`; '\"", "a\nb", "%PATH%", "", "-n", "*"];

  test("arguments arrive as typed", async () => {
    const command = nodeCommand("console.log(JSON.stringify(process.argv.slice(1)))", ...hostile);
    expect(JSON.parse(await firstLine(await start("", { command })))).toEqual(hostile);
  });

  test("under a terminal too, where the exit code is the child's", async () => {
    const source =
      "console.log(JSON.stringify([process.stdout.isTTY, ...process.argv.slice(1)])); process.exitCode = 6";
    const child = await start("", { command: underTerminal(nodeCommand(source, ...hostile)) });
    expect((await readAll(child)).stdout.map((line) => JSON.parse(line))).toEqual([[true, ...hostile]]);
    expect(await child.exited).toEqual({ code: 6 });
  });
});

test.each([
  ["a missing program", { file: "/no/such/program", args: [] }, "unavailable"],
  ["an argument that is too large", nodeCommand("", "x".repeat(3e6)), "invalid_request"],
  ["a NUL in an argument", nodeCommand("", "a\0b"), "invalid_request"],
])("%s fails to start with a typed error", async (_, command, kind) => {
  await expect(start("", { command })).rejects.toMatchObject({ kind, sideEffects: false });
});
