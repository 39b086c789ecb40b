import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { pathWithoutSandbox } from "../../../test/real/harness.ts";
import { ACP_AGENTS, acpAgent, editCall, planCall } from "./acp-agents.ts";

const PLAN = [
  { text: "Sand", status: "in-progress" },
  { text: "Paint", status: "pending" },
];
const NATIVE_STEERING = ["grok", "qwen", "opencode"];

async function collect(run) {
  const events = [];
  for await (const event of run) events.push(event);
  return { response: await run.response, of: (type) => events.filter((event) => event.type === type) };
}

describe.each(ACP_AGENTS)("%s", (id) => {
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
      if (index === 1 && id !== "gemini" && id !== "kimi") expect(JSON.stringify(first.body)).toMatch(/effort":"low"/);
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

  test("keeps one connection for a plan at read-only, a retry and a cut-off answer", { timeout: 300_000 }, async () => {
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

    server.play([{ text: "Half", end: "length" }]);
    await expect(runtime.execute({ prompt: "More.", cwd, session })).rejects.toMatchObject({ kind: "protocol" });
  });

  test.runIf(NATIVE_STEERING.includes(id))("takes steering at its next step, also beside a denial", async () => {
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
