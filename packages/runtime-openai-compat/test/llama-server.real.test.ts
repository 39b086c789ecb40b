import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { failover } from "@understudy/failover";
import { claude } from "@understudy/runtime-bespoke";
import { anthropicApi, openaiApi } from "@understudy/runtime-direct-api";
import { type HttpRuntimeOptions, openaiCompat } from "@understudy/runtime-openai-compat";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { binaryOf, freePort, scratch } from "../../../test/real/harness.ts";
import { eventsOf, failureOf, joined, KEY, read, scripted } from "./servers.ts";
import { tinyModel } from "./tiny-model.ts";

const prompt = "Judge the change.";
// Closed choices only: a model with random weights would never end a free string.
const output = z.object({ verdict: z.enum(["pass", "fail"]), risky: z.boolean() });
let origin: string;

const local = (options?: HttpRuntimeOptions) =>
  openaiCompat({ preset: "llamacpp", baseUrl: `${origin}/v1`, apiKey: KEY, ...options });

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "understudy-llama-"));
  writeFileSync(join(folder, "tiny.gguf"), tinyModel());
  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  const settings = `-m tiny.gguf --alias tiny --host 127.0.0.1 --port ${port} -c 4096 -np 1 -t 1 --temp 0`;
  const server = spawn(binaryOf("llama-server"), `${settings} --chat-template chatml --jinja`.split(" "), {
    cwd: folder,
    env: { ...process.env, LLAMA_API_KEY: KEY },
    stdio: "ignore",
  });
  const exited = once(server, "exit");
  await vi.waitFor(async () => expect((await fetch(`${origin}/health`)).status).toBe(200), 60_000);
  return async () => {
    server.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true });
  };
});

const messages = (options?: HttpRuntimeOptions) => anthropicApi({ baseUrl: origin, apiKey: KEY, ...options });
const responses = (options?: HttpRuntimeOptions) => openaiApi({ baseUrl: `${origin}/v1`, apiKey: KEY, ...options });

describe.each([
  ["chat completions", local],
  ["Messages", messages],
  ["Responses", responses],
])("llama-server's %s", (_name, create) => {
  it("takes a history and tools, streams, and counts", async () => {
    const history = [
      { role: "user", text: "One" },
      { role: "assistant", text: "Two" },
    ] as const;
    const run = create({ maxOutputTokens: 16 }).stream({ prompt, system: "Be brief.", history, tools: { read } });
    const events = await eventsOf(run);
    expect(joined(events, "text-delta").length).toBeGreaterThan(8);
    const { usage } = events.findLast(({ type }) => type === "usage");
    expect(usage.outputTokens).toBe(16);
    expect(usage.inputTokens).toBeGreaterThan(prompt.length);
  });

  it("reports a prompt that does not fit", async () => {
    expect((await failureOf(create().execute({ prompt: "word ".repeat(2000) }))).kind).toBe("context_overflow");
  });

  it("refuses a wrong key", async () => {
    expect((await failureOf(create({ apiKey: "a-mistaken-key" }).execute({ prompt }))).kind).toBe("auth");
  });
});

// Its Responses endpoint reports such a reply as completed.
it.each([
  ["chat completions", local],
  ["Messages", messages],
])("a reply that llama-server's %s cuts at the limit is no answer", async (_name, create) => {
  const error = await failureOf(create({ maxOutputTokens: 16 }).execute({ prompt }));
  expect(error).toMatchObject({ kind: "protocol", partialText: expect.stringMatching(/.{8}/) });
  expect(error.message).toContain("Raise maxOutputTokens");
});

it("llama-server lists its model to anyone, so a health check says nothing of the key", async () => {
  expect(await local().listModels()).toMatchObject([{ id: "tiny", source: "live" }]);
  expect(await local({ apiKey: "a-mistaken-key" }).healthCheck()).toEqual({ ok: true, runtime: "llamacpp" });
});

it("one output schema holds across a failover from Claude Code to llama-server", async () => {
  const { home, workspace } = scratch();
  const answer = { verdict: "pass", risky: false };
  const vendor = await scripted([{ call: { name: "StructuredOutput", input: answer } }, "Done."]);
  const chain = failover([claude({ baseUrl: vendor.url, apiKey: KEY, configDir: home }), local()]);
  const request = { prompt, cwd: workspace, permission: "read-only", output } as const;
  expect(await chain.execute(request)).toMatchObject({ runtime: "claude", output: answer });

  vendor.play([{ error: "billing" }]);
  const response = await chain.execute(request);
  expect(response).toMatchObject({
    runtime: "llamacpp",
    model: "tiny",
    attempts: [{ error: { kind: "billing" } }, {}],
  });
  expect(response.output).toEqual(output.strict().parse(JSON.parse(response.text)));
  expect(response.warnings.map(({ code }) => code)).not.toContain("output_repaired");
});
