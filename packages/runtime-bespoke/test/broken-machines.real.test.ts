import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { binaryOf, scratch } from "../../../test/real/harness.ts";
import { quickAnd } from "../../../test/real/matrix.ts";
import { onKey } from "./every-cli.ts";
import { API_KEY } from "./live.ts";

/** Puts a bubblewrap first on PATH that adds these options to every sandbox. */
function bubblewrapWith(options: string) {
  const { workspace: cwd, outside, home } = scratch();
  const script = `#!/bin/sh
for argument; do
  shift
  [ "$argument" != --unshare-net ] || set -- "$@" ${options}
  set -- "$@" "$argument"
done
exec ${binaryOf("bwrap")} "$@"`;
  writeFileSync(join(outside, "bwrap"), script, { mode: 0o755 });
  vi.stubEnv("PATH", outside + delimiter + process.env.PATH);
  vi.stubEnv("HOME", home);
  return cwd;
}

test("where a sandbox cannot start a second, Claude Code has a shell, and the relay has its key", async () => {
  const cwd = bubblewrapWith("--disable-userns");
  const { run, server } = await onKey("claude");
  const { printed } = await run(["echo token=$ANTHROPIC_API_KEY"], { cwd });
  expect([printed, server.requests[0].apiKey]).toEqual([expect.stringContaining("token=relay-"), API_KEY]);
});

test.each(quickAnd("gemini"))("without bash, %s uses another shell or fails", async (id) => {
  const cwd = bubblewrapWith("--ro-bind /dev/null /usr/bin/bash");
  const { run } = await onKey(id);
  const outcome = await run(["echo $((6 * 7))"], { cwd }).catch((error) => error);
  const isWorking = id === "codex" || id === "opencode";
  expect(outcome).toMatchObject(
    isWorking
      ? { printed: expect.stringContaining("42") }
      : { kind: "unsupported", message: expect.stringContaining("could not start its shell") },
  );
});
