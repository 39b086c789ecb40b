import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { rotate } from "@understudy/accounts";
import { AgentError, defineChain } from "@understudy/core";
import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { isolated } from "@understudy/workspace";
import { afterEach, describe, expect, test, vi } from "vitest";
import { scanHistory } from "../../core/src/engine/workspace/scan.ts";
import { agent, codesOf, failureOf, LIMIT, listed, prompt } from "./agents.ts";
import { repository, scratch, sh, treeOf, write } from "./trees.ts";

afterEach(() => void vi.unstubAllEnvs());

const rollback = { afterSideEffects: "rollback" } as const;
const holds =
  (text: string) =>
  (_response, { cwd }) =>
    readFileSync(join(cwd, "a"), "utf8") === text || "Wrong.";

describe("changes", () => {
  test("are on each attempt, and add up on the response, through nested chains", async () => {
    const cwd = repository({ a: "1\n", ".gitignore": "dist\n" });
    const first = agent("first", ["echo 2 > a; touch draft; mkdir dist; touch dist/x", LIMIT]);
    const inner = rotate(agent("second", "rm draft; touch b"), { accounts: [] });
    const response = await failover([first, inner]).execute({ prompt, cwd });
    expect([...response.attempts, response].map(listed)).toEqual([
      ["modified a", "created draft"],
      ["created b", "deleted draft"],
      ["modified a", "created b"],
    ]);
    expect(response).not.toHaveProperty("patch");
  });

  test("are on an error and its JSON, with the patch, after an abort too", async () => {
    const cwd = repository({});
    const run = failover([agent("only", ["echo new > b", { stall: true }])], { patches: true }).stream({ prompt, cwd });
    const reading = (async () => {
      for await (const event of run) if (event.type === "tool-result") run.abort();
    })();
    const error = JSON.parse(JSON.stringify(await failureOf(reading)));
    const expected = { changes: [{ path: "b", change: "created" }], patch: expect.stringContaining("+new\n") };
    expect(error).toMatchObject({ kind: "aborted", ...expected, attempts: [expected] });
  });

  test("are given to accept, and leave out what it writes", async () => {
    const accept = vi.fn((_response, { cwd }) => !sh(cwd, "touch coverage"));
    const response = await failover([agent("only", "touch b")], { accept }).execute({ prompt, cwd: repository({}) });
    expect([accept.mock.calls[0][0], response].map(listed)).toEqual([["created b"], ["created b"]]);
  });

  test("cost a read-only run no checkpoint", async () => {
    const temporary = scratch();
    const cwd = repository({});
    vi.stubEnv("TMPDIR", temporary);
    const looks = scriptedRuntime(() => `${readdirSync(temporary).length} folders`);
    const chain = failover([looks], { ...rollback, patches: true });
    expect(await chain.execute({ prompt, cwd, permission: "read-only" })).toMatchObject({
      text: "0 folders",
      changes: [],
      patch: "",
    });
    expect((await chain.execute({ prompt, cwd })).text).toBe("1 folders");
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("come from the scan when the index is damaged, and a rollback does not start", async () => {
    const cwd = write(repository({}), { ".git/index": "damaged" });
    expect(listed(await failover([agent("only", "touch b")]).execute({ prompt, cwd }))).toEqual(["created b"]);
    const unused = agent("only", "true");
    expect(await failureOf(failover([unused], rollback).execute({ prompt, cwd }))).toMatchObject({ kind: "crashed" });
    expect(unused.requests).toEqual([]);
  });
});

test("when the folder can no longer be checked, an answer stands, unless its patch was asked for", async () => {
  const vanishes = () => agent("only", 'rm -r "$PWD"');
  const response = await failover([vanishes()]).execute({ prompt, cwd: repository({}) });
  expect([response.changes, codesOf(response)]).toEqual([undefined, expect.arrayContaining(["changes_unknown"])]);
  const error = await failureOf(failover([vanishes()], { patches: true }).execute({ prompt, cwd: repository({}) }));
  expect(error).toMatchObject({ kind: "crashed", halted: true, sideEffects: true, partialText: "Done." });
});

test("failover still bundles for a browser", async () => {
  const { build } = createRequire(createRequire(import.meta.url).resolve("tsup"))("esbuild");
  const entryPoints = [join(import.meta.dirname, "../../failover/dist/index.js")];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", platform: "browser", write: false });
  expect(outputFiles[0].text).toContain("function failover(");
  expect(outputFiles[0].text).not.toContain("checkout-index");
});

describe("without git", () => {
  test("the scan heeds an abort", async () => {
    const cwd = scratch();
    sh(cwd, "seq 1500 | xargs touch");
    const controller = new AbortController();
    const scanning = scanHistory(cwd).checkpoint(undefined, controller.signal);
    controller.abort(new Error("Stop."));
    await expect(scanning).rejects.toThrow("Stop.");
  });

  test("the scan serves for changes", async () => {
    const cwd = write(scratch(), { a: "1" });
    vi.stubEnv("PATH", scratch());
    expect(listed(await failover([agent("only", "rm a; touch b")]).execute({ prompt, cwd }))).toEqual([
      "deleted a",
      "created b",
    ]);
  });

  test.each([
    ["patches", (member) => failover([member, member], { patches: true })],
    ["a rollback", (member) => failover([member], rollback)],
    ["isolated", isolated],
  ])("%s is unsupported, before anything runs", async (_what, build) => {
    const [cwd, member] = [scratch(), agent("only", "true")];
    vi.stubEnv("PATH", scratch());
    const error = await failureOf(build(member).execute({ prompt, cwd }));
    expect([error.kind, member.requests]).toEqual(["unsupported", []]);
  });
});

describe("a rollback", () => {
  test("keeps the user's work and the undone patch, and tells the next agent", async () => {
    const cwd = write(repository({ a: "1\n" }), { a: "mine\n", notes: "mine\n" });
    const next = agent("next", "cat a notes; touch b");
    const response = await failover([agent("first", ["echo bad > a; rm notes", LIMIT]), next], rollback).execute({
      prompt,
      cwd,
    });
    expect([response.text, listed(response)]).toEqual(["mine\nmine\n", ["created b"]]);
    expect(next.requests[0].prompt).toMatch(/rm notes.*UNDONE.*other actions were not.*deleted "notes"/s);
    expect(next.requests[0].prompt).not.toContain("still in place");
    expect(response.attempts.map(({ undone }) => undone)).toEqual([true, undefined]);
    expect(sh(cwd, "git apply; cat a", response.attempts[0].patch)).toBe("bad\n");
  });

  test.each([
    ["a member", (member) => member],
    ["a nested chain", (member) => failover([member])],
  ])("waits until %s has had its retries, then undoes them all", async (_what, wrap) => {
    const cwd = repository({ a: "" });
    const [first, next] = [agent("first", "echo x >> a; cat a"), agent("next", "cat a; echo good >> a")];
    const chain = failover([wrap(first), next], { ...rollback, accept: holds("good\n"), acceptRetries: 1 });
    const { attempts, text } = await chain.execute({ prompt, cwd });
    expect(first.requests[1]).toMatchObject({ resume: { id: "first" }, prompt: expect.not.stringContaining("undone") });
    expect(attempts).toMatchObject([
      { undone: true },
      { undone: true, patch: expect.stringContaining("+x\n+x\n") },
      {},
    ]);
    expect([text, next.requests[0].prompt.match(/UNDONE/g).length]).toEqual(["Done.", 2]);
  });

  test("also follows a rejection whose retry is skipped", async () => {
    const [first, next] = [agent("first", "touch bad"), agent("next", "ls; echo good > a")];
    const exclude = ({ runtime }) => (runtime === "first" && first.requests.length > 0 ? "Not again." : undefined);
    const inner = defineChain({ id: "once", exclude, members: () => [{ runtime: first }] });
    const chain = failover([inner, next], { ...rollback, accept: holds("good\n"), acceptRetries: 1 });
    const { text, attempts } = await chain.execute({ prompt, cwd: repository({ a: "" }) });
    expect([text, attempts.map(({ undone }) => undone)]).toEqual(["a\n", [true, undefined, undefined]]);
  });

  test("in a nested chain leaves what came before it, and the outer one still adds up", async () => {
    const inner = failover([agent("second", ["touch two", LIMIT]), agent("third", "touch three")], rollback);
    const response = await failover([agent("first", ["touch one", LIMIT]), inner]).execute({
      prompt,
      cwd: repository({}),
    });
    expect(listed(response)).toEqual(["created one", "created three"]);
    expect(response.attempts.map(({ undone }) => undone)).toEqual([undefined, true, undefined]);
  });

  test("leaves the folder clean when nobody answers", async () => {
    const cwd = repository({ a: "1" });
    const before = treeOf(cwd);
    const error = await failureOf(
      failover([agent("only", ["rm a; mkdir d", LIMIT])], rollback).execute({ prompt, cwd }),
    );
    expect(error).toMatchObject({ kind: "exhausted", sideEffects: true, changes: [], attempts: [{ undone: true }] });
    expect(treeOf(cwd)).toEqual(before);
  });

  test("follows a timeout, and not an abort", async () => {
    const cwd = repository({});
    for (const kind of ["timeout", "aborted"] as const) {
      const run = failover([agent("only", [`touch ${kind}`, { stall: true }])], rollback).stream({ prompt, cwd });
      const reading = (async () => {
        for await (const event of run)
          if (event.type === "tool-result") run.abort(new AgentError({ kind, message: "." }));
      })();
      expect([(await failureOf(reading)).kind, existsSync(join(cwd, kind))]).toEqual([kind, kind === "aborted"]);
    }
  });

  test("spares what the user wrote while an agent only met its limit", async () => {
    const cwd = repository({});
    const limited = scriptedRuntime(() => write(cwd, { mine: "" }) && LIMIT, {
      id: "first",
      supports: { files: true },
    });
    const response = await failover([limited, agent("next", "ls")], rollback).execute({ prompt, cwd });
    expect([response.text, response.attempts[0].changes]).toEqual(["mine\n", []]);
  });

  test("says that the agent's commit stays", async () => {
    const first = agent("first", ["echo 2 > a; git commit -qam agent", LIMIT]);
    const response = await failover([first, agent("next", "cat a")], rollback).execute({
      prompt,
      cwd: repository({ a: "1" }),
    });
    expect(response).toMatchObject({
      text: "1",
      warnings: [{ code: "rollback_incomplete", message: expect.stringContaining("commits") }],
    });
  });

  test("says that edits in the project's other folders stay", async () => {
    const other = repository({ b: "1" });
    const first = agent("first", [`echo 2 | tee a ${other}/b`, LIMIT]);
    const response = await failover([first, agent("next", `cat a ${other}/b`)], rollback).execute({
      prompt,
      cwd: repository({ a: "1" }),
      additionalDirectories: [other],
    });
    expect(response).toMatchObject({
      text: "12\n",
      warnings: [{ code: "rollback_incomplete", message: expect.stringContaining("additionalDirectories") }],
    });
  });

  test("that meets another writer stops every chain, and touches nothing", async () => {
    const cwd = repository({});
    const first = scriptedRuntime(async () => {
      await failover([agent("other", "touch theirs")]).execute({ prompt, cwd });
      return LIMIT;
    });
    const unused = agent("next", "true");
    const error = await failureOf(failover([failover([first, unused], rollback), unused]).execute({ prompt, cwd }));
    expect(error).toMatchObject({ kind: "crashed", halted: true, message: expect.stringContaining("another run") });
    expect([existsSync(join(cwd, "theirs")), unused.requests]).toEqual([true, []]);
  });
});

test("a user's own chain makes patches and rolls back", async () => {
  const cwd = repository({ a: "1\n" });
  const members = [agent("first", ["touch draft", LIMIT]), agent("second", "echo 2 > a")].map((runtime) => ({
    runtime,
  }));
  const own = defineChain({ id: "own", members: () => members, patches: true, ...rollback });
  const response = await own.execute({ prompt, cwd });
  expect([listed(response), response.patch]).toEqual([["modified a"], expect.stringContaining("-1\n+2\n")]);
});
