import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { memoryStore } from "@understudy/core";
import { savingSession } from "@understudy/core/internal";
import { failover, pinned } from "@understudy/failover";
import { fileStore } from "@understudy/state/file";
import { scriptedRuntime } from "@understudy/testing";
import { isolated } from "@understudy/workspace";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { agent, codesOf, failureOf, LIMIT, listed, prompt } from "./agents.ts";
import { repository, scratch, sh, treeOf, write } from "./trees.ts";

afterEach(() => void vi.unstubAllEnvs());

const stored = (value) => JSON.parse(JSON.stringify(value));

test("five jobs on one checkout see only their own changes, and leave it alone", async () => {
  const cwd = write(repository({ a: "1\n" }), { a: "uncommitted\n" });
  const before = treeOf(cwd, { withGit: true });
  const jobs = [1, 2, 3, 4, 5].map((job) => {
    const members = [
      agent("first", [`touch bad${job}`, LIMIT]),
      agent("next", `touch job${job}; git add -A; git commit -qm job; ls; cat a`),
    ];
    return isolated(failover(members, { afterSideEffects: "rollback" })).execute({ prompt, cwd });
  });
  for (const [index, response] of (await Promise.all(jobs)).entries()) {
    expect([response.text, listed(response)]).toEqual([
      `a\njob${index + 1}\nuncommitted\n`,
      [`created job${index + 1}`],
    ]);
  }
  expect(treeOf(cwd, { withGit: true })).toEqual(before);
});

test("the tests run in the copy, on the copy's own sources and dependencies", async () => {
  const cwd = repository({ ".gitignore": "node_modules\n", "lib/index.js": "module.exports = 1;", "app/x": "" });
  write(cwd, { "node_modules/dep/index.js": "module.exports = 10;" });
  sh(cwd, "ln -s ../lib node_modules/near; ln -s $PWD/lib node_modules/far; mkfifo pipe");
  const before = treeOf(cwd);
  const sum = 'require("dep") + require("near") + require("far")';
  const accept = vi.fn(
    (_response, { cwd }) => execFileSync(process.execPath, ["-p", sum], { cwd }).toString() === "14\n",
  );
  const edits = agent(
    "only",
    "echo 'module.exports = 2;' > ../lib/index.js; echo >> ../node_modules/dep/index.js; echo 2 > x",
  );
  const { patch } = await isolated(failover([edits], { accept })).execute({ prompt, cwd: join(cwd, "app") });
  expect(patch).toContain("+++ b/app/x");
  expect(treeOf(cwd)).toEqual(before);
  expect(existsSync(accept.mock.calls[0][1].cwd)).toBe(false);
});

test.each([
  ["a linked work tree", (main: string, cwd: string) => sh(main, `git worktree add -q ${cwd}`)],
  [
    "a repository with a submodule and a work tree inside it",
    (main: string, cwd: string) =>
      sh(
        main,
        `git clone -q . ${cwd}; cd ${cwd}; git -c protocol.file.allow=always submodule -q add ${main} sub; git worktree add -q inner`,
      ),
  ],
])("git in the copy of %s works, and never reaches the original", async (_what, setUp) => {
  const root = scratch();
  const [main, cwd] = [repository({ a: "1" }, join(root, "main")), join(root, "cwd")];
  setUp(main, cwd);
  const before = treeOf(root, { withGit: true });
  const commits =
    "for d in . sub inner; do if [ -d $d ]; then (cd $d; echo 2 > a; git add a; git commit -qm agent); fi; done";
  const { text } = await isolated(agent("only", `${commits}; git stash list; git log --format=%s | tail -1`)).execute({
    prompt,
    cwd,
  });
  expect(text).toBe("first\n");
  expect(treeOf(root, { withGit: true })).toEqual(before);
});

test("a folder that is no repository is copied too, and a failure keeps its patch", async () => {
  const cwd = write(scratch(), { a: "1\n" });
  const error = await failureOf(isolated(agent("only", ["echo 2 > a", LIMIT])).execute({ prompt, cwd }));
  expect(sh(cwd, "cat a; git apply; cat a", error.patch)).toBe("1\n2\n");
});

test("a run that works in the temporary folder does not stop a rollback in a copy", async () => {
  // A run in the shared one would stop the rollbacks of other tests.
  vi.stubEnv("TMPDIR", scratch());
  const cwd = repository({});
  const first = scriptedRuntime(async (request) => {
    await failover([agent("other", "true")]).execute({ prompt, cwd: tmpdir() });
    return write(request.cwd, { bad: "" }) && LIMIT;
  });
  const chain = failover([first, agent("next", "true")], { afterSideEffects: "rollback" });
  expect(await isolated(chain).execute({ prompt, cwd })).toMatchObject({
    changes: [],
    attempts: [{ undone: true }, {}],
  });
});

test("it shares its agent's cooldowns, also when it is made anew for each job", async () => {
  const [limited, request] = [agent("limited", ["true", LIMIT]), { prompt, cwd: repository({}) }];
  const chain = failover([limited, agent("next", "true")]);
  await isolated(chain).execute(request);
  await isolated(chain).execute(request);
  await chain.execute(request);
  expect(limited.requests).toHaveLength(1);
});

test("it needs a runtime and a cwd", async () => {
  expect(() => isolated(undefined)).toThrow("needs a runtime");
  expect(await failureOf(isolated(agent("only", "true")).execute({ prompt }))).toMatchObject({
    kind: "invalid_request",
  });
});

describe("a conversation", () => {
  async function afterOneTurn() {
    const [cwd, member] = [repository({ a: "0\n" }), agent("only", "echo 1 >> a", "echo 2 >> a; cat a")];
    const first = await isolated(member).execute({ prompt, cwd });
    return {
      cwd,
      member,
      first,
      next: () => isolated(member).execute({ prompt: "More.", cwd, session: stored(first.session) }),
    };
  }

  test.each([false, true])("goes on in the vendor's session, with its edits once (applied: %s)", async (isApplied) => {
    const { cwd, member, first, next } = await afterOneTurn();
    if (isApplied) sh(cwd, "git apply", first.patch);
    const { text, patch, warnings } = await next();
    expect([text, member.requests[1].resume?.id, warnings]).toEqual(["0\n1\n2\n", "only", []]);
    expect(sh(cwd, "git apply; cat a", patch)).toBe("0\n1\n2\n");
  });

  test("is told when its edits no longer fit", async () => {
    const { cwd, member, next } = await afterOneTurn();
    write(cwd, { a: "other\n" });
    const response = await next();
    expect([response.text, codesOf(response)]).toEqual(["other\n2\n", ["edits_not_carried"]]);
    expect(member.requests[1].prompt).toContain("could not be applied");
    expect(response.session.transcript[2].text).toBe("More.");
  });

  test("can take two turns at once", async () => {
    const { next } = await afterOneTurn();
    expect((await Promise.all([next(), next()])).map(({ text }) => text)).toEqual(["0\n1\n2\n", "0\n1\n2\n"]);
  });

  test("from a stored session of this format has its edits", async () => {
    const session = JSON.parse(readFileSync(new URL("./fixtures/session-v1-patch.json", import.meta.url), "utf8"));
    const response = await isolated(agent("only", "cat a")).execute({ prompt, cwd: repository({ a: "0\n" }), session });
    expect(response.text).toBe("0\n1\n");
  });

  test("cannot write outside the copy through its session", async () => {
    const { cwd, first } = await afterOneTurn();
    for (const path of ["../escaped", ".git/hooks/escaped"]) {
      const patch = `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;
      const response = await isolated(agent("only", `test ! -e ${path}`)).execute({
        prompt,
        cwd,
        session: { ...first.session, patch },
      });
      expect(codesOf(response)).toContain("edits_not_carried");
    }
  });

  test("that is saved in mid-run says that its edits are not in place, since a crash would take them", async () => {
    const saved = [];
    const request = savingSession({ prompt, cwd: repository({}) }, async (session) => void saved.push(stored(session)));
    const { session } = await isolated(agent("only", "touch b")).execute(request);
    expect(saved.at(-1).work[0].attempts).toMatchObject([{ undone: true }]);
    expect(session.work[0].attempts[0].undone).toBeUndefined();
  });
});

test("as a member of a chain, its lost edits are not said to be in place", async () => {
  const next = agent("next", "touch good; ls");
  const members = [agent("first", ["touch bad", LIMIT]), agent("second", "touch worse"), next].map((one) =>
    isolated(one),
  );
  const chain = failover(members, { accept: ({ runtime }) => runtime === "next" });
  const response = await chain.execute({ prompt, cwd: repository({}) });
  expect(next.requests[0].prompt.match(/UNDONE/g)).toHaveLength(2);
  expect(response).toMatchObject({ text: "good\n", changes: [{ path: "good" }], patch: response.session.patch });
  expect(response.patch).toContain("b/good");
});

describe("a durable run", () => {
  test.each([
    ["alone", (chain) => chain],
    ["inside a wrapper", (chain) => pinned(chain, { runtime: "only" })],
  ])("returns its stored patch, %s", async (_where, wrap) => {
    const member = agent("only", "seq 30000 > long");
    const chain = wrap(isolated(failover([member], { store: memoryStore() })));
    const request = { prompt, cwd: repository({}), runId: "job" };
    const { patch, changes } = await chain.execute(request);
    expect(await chain.execute(request)).toMatchObject({ patch, changes });
    expect([patch.endsWith("+30000\n"), member.requests.length]).toEqual([true, 1]);
  });

  test("that failed goes on with its edits", async () => {
    const [store, request] = [memoryStore(), { prompt, cwd: repository({}), runId: "job" }];
    await failureOf(isolated(failover([agent("first", ["touch half", LIMIT])], { store })).execute(request));
    const next = agent("next", "ls");
    const response = await isolated(failover([next], { store })).execute(request);
    expect([response.text, listed(response)]).toEqual(["half\n", ["created half"]]);
    expect(next.requests[0].prompt).toContain("still in place");
  });

  test("that was killed leaves no copy, and the next agent is told that the edits are gone", async () => {
    const [cwd, dir, temporary, spare] = [repository({ a: "1" }), scratch(), scratch(), scratch()];
    vi.stubEnv("TMPDIR", temporary);
    const ours = () => readdirSync(temporary).filter((name) => name.startsWith("understudy-"));
    const host = spawn(process.execPath, ["--import", "tsx", join(import.meta.dirname, "isolated-host.ts"), cwd, dir], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void host.kill());
    const folder = dirname(dirname(String((await once(host.stdout, "data"))[0]).trim()));
    cpSync(folder, spare, { recursive: true });
    host.kill("SIGKILL");
    await vi.waitFor(() => expect(ours()).toEqual([]), 30_000);

    // As after a power cut, which leaves nobody to clean up.
    cpSync(spare, folder, { recursive: true });
    const store = fileStore({ dir });
    for (const { key, version } of await store.list("lease/")) await store.compareAndSet(key, version, { version: 1 });
    const next = agent("next", "cat a");
    const response = await isolated(failover([next], { store })).execute({ prompt, cwd, runId: "job" });
    expect([response.text, dirname(dirname(next.requests[0].cwd)), ours()]).toEqual(["1", folder, []]);
    expect(next.requests[0].prompt).toContain("UNDONE");
    expect(next.requests[0].prompt).not.toContain("still in place");
  });
});
