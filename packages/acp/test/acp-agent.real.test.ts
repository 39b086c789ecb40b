import { readdirSync } from "node:fs";
import { join } from "node:path";
import { acpAgent } from "@understudy/acp";
import { scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

const KEY = "dummy-key-for-real-tests";

/** Two real agents as a stranger would set them up, under other names and with no catalog entry. */
const SETUPS = {
  qwen: (url, home) => ({
    args: ["--acp", "--auth-type", "openai", "-m", "{{model}}", "--approval-mode", "default"],
    model: "scripted",
    env: {
      QWEN_HOME: home,
      OPENAI_API_KEY: KEY,
      OPENAI_BASE_URL: url,
      QWEN_CODE_NO_RELAUNCH: "true",
      QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
    },
  }),
  kimi: (url, home) => ({
    args: ["acp"],
    env: {
      KIMI_CODE_HOME: home,
      KIMI_MODEL_API_KEY: KEY,
      KIMI_MODEL_BASE_URL: url,
      KIMI_MODEL_NAME: "scripted",
      KIMI_MODEL_PROVIDER_TYPE: "openai",
    },
  }),
};

test.each(Object.keys(SETUPS))(
  "%s is sandboxed, asks, takes tools, resumes and fails by kind",
  { timeout: 300_000 },
  async (binary) => {
    const { home, workspace: cwd, outside } = scratch();
    const server = await scriptedServer([
      { call: { tool: "weigh" } },
      { call: { write: join(cwd, "allowed"), content: "a\n" } },
      { call: { shell: `touch inside ${join(outside, "escaped")}` } },
      { call: { shell: "touch denied" } },
      "Done.",
    ]);
    onTestFinished(() => server.close());
    const agent = acpAgent({
      id: "stranger",
      binary,
      writable: [home],
      startTimeoutMs: 200_000,
      ...SETUPS[binary](server.url, home),
    });
    const weigh = {
      description: "Weighs.",
      input: { jsonSchema: { type: "object" }, validate: (value) => value },
      execute: () => "12 grams",
    };
    const asked = [];
    function approve({ action }) {
      asked.push(action.kind);
      return asked.length < 4 || "Not that one.";
    }
    const { text, session } = await agent.execute({ prompt: "Work.", cwd, approve, tools: { weigh } });
    expect([text, asked]).toEqual(["Done.", ["other", "edit", "shell", "shell"]]);
    expect([readdirSync(cwd), readdirSync(outside)]).toEqual([["allowed", "inside"], []]);
    expect(JSON.stringify(server.requests[4].body)).toMatch(/12 grams.*Not that one\./);

    server.play([{ error: { kind: "auth", message: `Incorrect API key provided: ${KEY}.` } }]);
    const error = await agent.execute({ prompt: "More.", cwd, session }).catch((thrown) => thrown);
    expect(server.requests[0].messages).toContainEqual({ role: "assistant", text: "Done." });
    expect(error).toMatchObject({ kind: "auth", message: expect.not.stringContaining(KEY) });
  },
);
