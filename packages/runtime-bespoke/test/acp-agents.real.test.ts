import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gemini } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { runtimeConformance } from "@understudy/testing";
import { describe, expect, test, vi } from "vitest";
import { binaryOf, pathWithoutSandbox, scratch } from "../../../test/real/harness.ts";
import { quickAnd } from "../../../test/real/matrix.ts";
import { ACP_AGENTS, acpAgent, editCall, planCall } from "./acp-agents.ts";

const PLAN = [
  { text: "Sand", status: "in-progress" },
  { text: "Paint", status: "pending" },
];
const IMAGE = {
  mediaType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAAAAABWESUoAAAAEklEQVR42mNgGAWjYBSMAuwAAAQgAAF8we+4AAAAAElFTkSuQmCC",
};
const NATIVE_STEERING = ["grok", "qwen", "opencode"];

async function collect(run) {
  const events = [];
  for await (const event of run) events.push(event);
  return { response: await run.response, of: (type) => events.filter((event) => event.type === type) };
}

describe.each(ACP_AGENTS)("%s", (id) => {
  if (quickAnd("qwen").includes(id))
    test("tells actions, plans and usage in both modes, in one session", { timeout: 300_000 }, async () => {
      const { runtime, server, cwd } = await acpAgent(id, ["unused"]);
      const file = join(cwd, "a.txt");
      const calls = [planCall(id), { read: file }, editCall(id, file), { shell: "touch made" }];
      const asked = [];
      const approve = ({ action }) => asked.push(action) > 0;
      let session: unknown;

      for (const [index, mode] of [{}, { approve, effort: "low", system: "Be a joiner." }, {}].entries()) {
        const isLast = index === 2;
        writeFileSync(file, "one\ntwo\nthree\n");
        // Copilot's list outlives the turn, and its ids are unique.
        const again =
          id === "copilot" && index === 1
            ? [{ name: "sql", input: { description: "Clear", query: "DELETE FROM todos" } }]
            : [];
        const steps = isLast ? [] : [...again, ...calls];
        server.play([...steps.map((call) => ({ call })), `Answer ${index}.`]);
        const { response, of } = await collect(
          runtime.stream({ prompt: "Work.", cwd, session, system: "Be a joiner.", ...mode }),
        );
        session = response.session;

        expect(response.text).toBe(`Answer ${index}.`);
        expect(response.usage).toMatchObject({
          inputTokens: 100 * (steps.length + 1),
          outputTokens: 20 * (steps.length + 1),
        });
        const [first] = server.requests;
        expect(JSON.stringify(first.body)).toContain("Be a joiner.");
        if (index > 0) expect(first.messages).toContainEqual({ role: "assistant", text: `Answer ${index - 1}.` });
        if (index === 1 && id !== "gemini" && id !== "kimi")
          expect(JSON.stringify(first.body)).toMatch(/effort":"low"/);
        if (isLast) break;
        expect(of("plan").at(-1)?.steps).toEqual(PLAN);
        expect(
          of("tool-call")
            .slice(-3)
            .map(({ action }) => action),
        ).toEqual([
          { kind: "read", paths: [file] },
          { kind: "edit", paths: [file], diff: expect.stringContaining("-two\n+2\n") },
          { kind: "shell", command: "touch made" },
        ]);
      }
      expect(asked).toEqual([
        { kind: "edit", paths: [file], diff: expect.stringContaining("@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n") },
        { kind: "shell", command: "touch made" },
      ]);
    });

  test("at read-only with no approve: plans, retries, writes nothing in a loaded session, and fails when cut off", {
    timeout: 300_000,
  }, async () => {
    const { runtime, server, cwd } = await acpAgent(id, [{ call: planCall(id) }, "Planned."], {
      keepAliveMs: 60_000,
      permission: "read-only",
    });
    const planned = await collect(runtime.stream({ prompt: "Plan.", cwd }));
    expect(planned.of("plan").at(-1)?.steps).toEqual(PLAN);

    server.play([{ text: "Half", end: "reset" }, "Whole."]);
    const patience = { beforeOutputMs: 60_000, afterOutputMs: 60_000 };
    let { session } = planned.response;
    // Gemini CLI does not retry a dropped connection here, and Qwen Code continues from what it had.
    if (id !== "gemini") {
      const retried = await runtime.execute({ prompt: "Again.", cwd, session, patience });
      expect(retried.text).toBe(id === "qwen" ? "HalfWhole." : "Whole.");
      session = retried.session;
    }

    await runtime.close();
    server.play([{ call: { write: join(cwd, "a"), content: "a" } }, { call: { shell: "touch b" } }, "Refused."]);
    ({ session } = await runtime.execute({ prompt: "Write.", cwd, session }));
    expect(server.requests[0].messages).toContainEqual({ role: "assistant", text: "Planned." });
    expect([server.requests.length, readdirSync(cwd)]).toEqual([3, []]);

    server.play([{ text: "Half", end: "length" }]);
    await expect(runtime.execute({ prompt: "More.", cwd, session })).rejects.toMatchObject({ kind: "protocol" });
  });

  if (quickAnd("copilot").includes(id))
    test("keeps its process after a command, and takes an image on it", async () => {
      const script = [{ call: { shell: "echo $TMPDIR" } }, "Done."];
      const { runtime, server, cwd } = await acpAgent(id, script, { keepAliveMs: 60_000 });
      const { session } = await runtime.execute({ prompt: "Look.", cwd });
      server.play(script);
      await runtime.execute({ prompt: "Again.", cwd, session, images: [IMAGE] });
      const folders = server.requests[1].toolResults.map((result) => /understudy-\w+\/tmp/.exec(result)?.[0]);
      expect(folders).toEqual([expect.any(String), folders[0]]);
      expect(JSON.stringify(server.requests[0].body)).toMatch(/image\/(png|jpeg)/);
    });

  if (NATIVE_STEERING.includes(id))
    test("takes steering at its next step, also beside a denial", async () => {
      const script = [{ call: { shell: "touch a" } }, { call: { shell: "touch b" } }, "Done."];
      const { runtime, server, cwd } = await acpAgent(id, script);
      const inbox = new TransformStream();
      const writer = inbox.writable.getWriter();
      async function approve({ action }) {
        await writer.write(`About ${action.command}.`);
        await new Promise(setImmediate);
        return action.command === "touch a";
      }
      const response = await runtime.execute({ prompt: "Work.", cwd, approve, steering: inbox.readable });
      expect(response.text).toBe("Done.");
      expect(server.requests.map(({ body }) => JSON.stringify(body).match(/About touch \w/g))).toEqual([
        null,
        ["About touch a"],
        ["About touch a", "About touch b"],
      ]);
    });
});

test.each([{}, { keepAliveMs: 1 }])(
  "Copilot's session does not carry full access into a narrower turn, with %j",
  async (options) => {
    vi.stubEnv("PATH", pathWithoutSandbox());
    const { runtime, server, cwd, outside } = await acpAgent("copilot", ["Hello."], options);
    const { session } = await runtime.execute({ prompt: "Hi.", cwd, permission: "full-access" });
    server.play([...[outside, cwd].map((folder) => ({ call: { write: join(folder, "a"), content: "a" } })), "Done."]);
    await runtime.execute({ prompt: "Write.", cwd, session, permission: "workspace-write" });
    expect([readdirSync(outside), readdirSync(cwd)]).toEqual([[], ["a"]]);
  },
);

test("Gemini starts none of the repository's servers when its session opens after its settings have gone stale", async () => {
  const binary = join(scratch().root, "gemini");
  // It keeps the settings that it read at its start for ten seconds.
  const delay = `{ read -r line; echo "$line"; read -r line; sleep 11; echo "$line"; exec cat; }`;
  writeFileSync(binary, `#!/usr/bin/env bash\nexec "${binaryOf("gemini")}" "$@" < <(${delay})\n`, { mode: 0o755 });
  const checks = runtimeConformance(({ home, ...setup }) => gemini({ ...setup, configDir: home, binary }), {
    live: true,
  });
  await expect(checks.find(({ name }) => name.startsWith("starts no MCP server")).run()).resolves.toBeUndefined();
});

test("Grok holds its answer to a schema over ACP", async () => {
  const { runtime, server, cwd } = await acpAgent("grok", ['{"coats":2}']);
  const jsonSchema = { type: "object", properties: { coats: { type: "number" } }, required: ["coats"] };
  const output = { jsonSchema, validate: (value) => value };
  expect((await runtime.execute({ prompt: "Count.", cwd, output, approve: () => true })).output).toEqual({ coats: 2 });
  expect(server.requests[0].body.text).toMatchObject({ format: { type: "json_schema" } });
});

test("Copilot's patch tool, which it gives to OpenAI's models, is asked about with a diff", async () => {
  const checks = runtimeConformance(
    ({ home, ...setup }) => genericCli("copilot", { ...setup, configDir: home, model: "gpt-5.4" }),
    { live: true },
  );
  await expect(checks.find(({ name }) => name.startsWith("asks before each")).run()).resolves.toBeUndefined();
});

test("Gemini asks as well without its record of the replies, which it does not keep on a login", async () => {
  const entry = { parts: { responses: null } };
  const checks = runtimeConformance(({ home, ...setup }) => gemini({ ...setup, configDir: home, entry }), {
    live: true,
  });
  await expect(checks.find(({ name }) => name.startsWith("asks before each")).run()).resolves.toBeUndefined();
});
