import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextCheckPhase } from "node:timers/promises";
import { expect, test } from "vitest";
import { blockEventLoop } from "../../../test/block-event-loop.ts";
import { isVersionAtLeast, probe, probeVersion } from "../src/probe.ts";
import { nodeCommand, scratchFolder } from "./children.ts";

function script(body: string, path = join(scratchFolder(), "cli")) {
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return { path, file: path, args: [] };
}

test("a probe returns both streams and the exit code", async () => {
  const command = script("read line; echo $line; echo err >&2; exit 1");
  expect(await probe({ command, env: {}, input: "hi\n" })).toEqual({ code: 1, stdout: "hi\n", stderr: "err\n" });
});

test("a probe that hangs or cannot start has no result, and an aborted one throws", async () => {
  const command = nodeCommand("setInterval(() => {}, 1000)");
  expect(await probe({ command, env: {}, timeoutMs: 50 })).toBeUndefined();
  expect(await probe({ command: { file: "/no/such/program", args: [] }, env: {} })).toBeUndefined();
  await expect(probe({ command, env: {}, signal: AbortSignal.timeout(50) })).rejects.toThrow();
});

test("a probe that answered while this process was busy has its result", async () => {
  const command = script('touch "$0.started"; until [ -e "$0.go" ]; do sleep 0.01; done; echo hi');
  const result = probe({ command, env: { PATH: process.env.PATH ?? "" }, timeoutMs: 3000 });
  await expect.poll(() => existsSync(`${command.path}.started`), { timeout: 20_000 }).toBe(true);
  // After this phase of the event loop, timers run before any output is read.
  await nextCheckPhase();
  writeFileSync(`${command.path}.go`, "");
  blockEventLoop(3100);
  expect(await result).toMatchObject({ code: 0, stdout: "hi\n" });
});

test("a version is asked once per binary, and again after an upgrade", async () => {
  const binary = script('echo x >> "$0.log"; echo codex-cli 0.157.1');
  expect(await Promise.all([probeVersion(binary), probeVersion(binary)])).toEqual(["0.157.1", "0.157.1"]);
  await probeVersion(binary);
  expect(readFileSync(`${binary.path}.log`, "utf8")).toBe("x\n");
  expect(await probeVersion(script("echo v1.0.0", binary.path))).toBe("1.0.0");
});

test.each(["echo 1.2.3; exit 1", "echo no version"])("`%s` has no version", async (body) => {
  expect(await probeVersion(script(body))).toBeUndefined();
});

test("a probe that failed is tried again", async () => {
  const binary = script('[ -e "$0.mended" ] && echo 1.2.3');
  expect(await probeVersion(binary)).toBeUndefined();
  writeFileSync(`${binary.path}.mended`, "");
  expect(await probeVersion(binary)).toBe("1.2.3");
});

test("versions compare by number", () => {
  const versions = ["0.99.9", "0.156.12", "0.157.0", "0.1000.0", "1.0.0"];
  expect(versions.filter((version) => isVersionAtLeast(version, "0.157.0"))).toEqual(versions.slice(2));
});
