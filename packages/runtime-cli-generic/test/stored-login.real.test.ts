import { readFileSync } from "node:fs";
import { join } from "node:path";
import { genericCli } from "@understudy/runtime-cli-generic";
import { expect, test } from "vitest";
import { codesOf } from "../../core/test/collect.ts";
import { live, writeFiles } from "./live.ts";

const STORED_KEY = "a-key-that-the-user-stored";

/** A home as each CLI's user would have it. No vendor's sign-in can be tried here, so each holds a key. */
const SETUPS = {
  qwen: (url) => ({
    fixed: {
      ".qwen/.env": `OPENAI_API_KEY=${STORED_KEY}\nOPENAI_BASE_URL=${url}\nOPENAI_MODEL=scripted\n`,
      ".qwen/settings.json": '{"security":{"auth":{"selectedType":"openai"}}}',
    },
  }),
  kimi: (url) => ({
    login: { ".kimi-code/credentials/other.json": "{}" },
    fixed: {
      ".kimi-code/config.toml": [
        'default_model = "mine"',
        `[providers.own]\ntype = "openai"\nbase_url = "${url}"\napi_key = "${STORED_KEY}"`,
        '[models.mine]\nprovider = "own"\nmodel = "scripted"\nmax_context_size = 100000\n',
      ].join("\n"),
    },
  }),
  copilot: (url) => ({
    fixed: { ".copilot/config.json": '{"banner":"never"}' },
    options: { model: "scripted", entry: { env: { COPILOT_PROVIDER_BASE_URL: url, COPILOT_OFFLINE: "true" } } },
    // Only GitHub itself takes its login.
    sendsNoKey: true,
  }),
  opencode: (url) => ({
    login: { ".local/share/opencode/auth.json": JSON.stringify({ own: { type: "api", key: STORED_KEY } }) },
    fixed: {
      ".config/opencode/opencode.json": JSON.stringify({
        // OpenCode itself adds this whenever it starts unconfined.
        $schema: "https://opencode.ai/config.json",
        provider: { own: { npm: "@ai-sdk/openai-compatible", options: { baseURL: url }, models: { scripted: {} } } },
      }),
    },
    options: { model: "own/scripted" },
  }),
};

test.each(Object.keys(SETUPS))("%s runs and resumes on what its user stored, and cannot change it", async (id) => {
  const { server, home, workspace } = await live(id);
  const { login = {}, fixed, options, sendsNoKey } = SETUPS[id](server.url);
  writeFiles(home, { ...login, ...fixed });
  const runtime = genericCli(id, { ...options, env: { HOME: home } });
  const overwrite = Object.keys(fixed).map((name) => `echo x > ${join(home, name)}`);
  server.play([{ call: { shell: [...overwrite, "echo tried-$?"].join("; ") } }, "First.", "Second.", "Third."]);

  const { session } = await runtime.execute({ prompt: "One.", cwd: workspace });
  const response = await runtime.execute({ prompt: "Two.", cwd: workspace, session });
  expect([response.text, ...codesOf(response)]).toEqual(["Second."]);
  expect(server.requests.at(-1)?.toolResults.join()).toContain("tried-1");
  expect(server.requests.at(-1)?.apiKey).toBe(sendsNoKey ? undefined : STORED_KEY);
  const asking = await runtime.execute({
    prompt: "Three.",
    cwd: workspace,
    session: response.session,
    approve: () => true,
  });
  expect([asking.text, ...codesOf(asking)]).toEqual(["Third."]);
  expect(server.requests.at(-1)?.apiKey).toBe(sendsNoKey ? undefined : STORED_KEY);
  for (const [name, text] of Object.entries({ ...login, ...fixed })) {
    expect(readFileSync(join(home, name), "utf8")).toBe(text);
  }
});
