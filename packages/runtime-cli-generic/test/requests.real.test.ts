import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { quickAnd } from "../../../test/real/matrix.ts";
import { codesOf, failureOf } from "../../core/test/collect.ts";
import { API_KEY, INSTALLED, live } from "./live.ts";
import { loseSessions } from "./lose-sessions.ts";

const RED_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
const IMAGE_TOOLS = { qwen: "read_file", kimi: "ReadMediaFile" };

describe.each(INSTALLED)("%s", (id) => {
  test("passes on system, history, effort and an image, and returns typed output", async () => {
    const { runtime, server, workspace } = await live(id, (request) => {
      const path = /\S+\/images\/1\.png/.exec(request.prompt)?.[0];
      const opens = IMAGE_TOOLS[id] && request.toolResults.length === 0;
      return opens
        ? { call: { name: IMAGE_TOOLS[id], input: { [id === "kimi" ? "path" : "file_path"]: path } } }
        : '{"colour":"red"}';
    });
    const system = '--- Answer as "Ada" $HOME {env:HOME} {{model}}';
    const response = await runtime.execute({
      prompt: "Name the colour.",
      system,
      cwd: workspace,
      permission: "read-only",
      effort: "high",
      history: [
        { role: "user", text: "My name is Grace." },
        { role: "assistant", text: "Noted." },
      ],
      images: [{ data: RED_PIXEL, mediaType: "image/png" }],
      output: { jsonSchema: { type: "object", properties: { colour: { type: "string" } } }, validate: (v) => v },
    });

    const { body, system: sent, apiKey } = server.requests.at(-1);
    expect(response).toMatchObject({ output: { colour: "red" }, effort: "high" });
    expect(apiKey).toBe(API_KEY);
    expect(sent).toContain(system);
    expect(body.reasoning_effort ?? body.reasoning?.effort).toBe("high");
    expect(JSON.stringify(body)).toContain("My name is Grace.");
    expect(JSON.stringify(body.messages).includes("data:image/"), "The image did not arrive.").toBe(true);
  });

  if (quickAnd("kimi").includes(id))
    test("fails an answer that stops at the output limit", async () => {
      const { runtime, workspace } = await live(id, [{ text: "The first of three steps", end: "length" }]);
      const error = await failureOf(runtime.execute({ prompt: "List them.", cwd: workspace, permission: "read-only" }));
      expect(error).toMatchObject({ kind: "protocol", scope: "request", message: expect.stringContaining("cut off") });
    });

  if (quickAnd("copilot").includes(id))
    test("continues from the transcript when its session is lost, and takes talk of errors as an answer", async () => {
      const talk = "Error: 429 rate limit exceeded. [API Error: 401 Invalid API key] is what the log says.";
      const { runtime, server, workspace, home } = await live(id, [talk]);
      const request = { cwd: workspace, permission: "read-only" } as const;
      const first = await runtime.execute({ ...request, prompt: "What does the log say?" });
      expect(first.text).toBe(talk);
      loseSessions(home);
      server.play(["Still here."]);

      const second = await runtime.execute({ ...request, prompt: "And now?", session: first.session });
      expect(second.text).toBe("Still here.");
      expect(codesOf(second)).toContain("session_not_resumed");
      expect(server.requests[0]?.prompt).toContain("What does the log say?");
    });

  test("reports an MCP server that cannot start", async () => {
    const { runtime, workspace } = await live(id, ["Done."]);
    const mcpServers = { broken: { command: process.execPath, args: ["-e", "process.exit(3)"] } };
    const error = await failureOf(
      runtime.execute({ prompt: "Go.", cwd: workspace, permission: "full-access", mcpServers }),
    );
    expect(error).toMatchObject({ kind: "unavailable", scope: "request", message: expect.stringContaining("broken") });
  });

  test("names the verified version when a flag is rejected", async () => {
    const { runtime, workspace } = await live(id, ["Done."], { extraArgs: ["--renamed-since"] });
    const error = await failureOf(runtime.execute({ prompt: "Go.", cwd: workspace, permission: "read-only" }));
    expect(error.kind, error.message).toBe("unsupported");
    expect(error.message).toMatch(/verified on version \d.*renameFlags/);
  });
});

test("silent-sleep-on-quota: opencode is stopped though the provider asks for an hour's wait", async () => {
  const { runtime, server, workspace } = await live("opencode", [
    {
      raw: {
        status: 429,
        headers: { "retry-after": "3600" },
        body: { error: { message: "Weekly usage limit reached." } },
      },
    },
  ]);
  const error = await failureOf(runtime.execute({ prompt: "Go.", cwd: workspace, permission: "read-only" }));
  expect(error.kind).toBe("quota_exhausted");
  expect(server.requests).toHaveLength(1);
});

test("stale-pwd-overrides-cwd: opencode works in cwd, not in the host's PWD", async () => {
  const { runtime, workspace, outside } = await live("opencode", [{ call: { shell: "touch out.txt" } }, "OK"]);
  vi.stubEnv("PWD", outside);
  await runtime.execute({ prompt: "Go.", cwd: workspace, permission: "full-access" });
  expect([readdirSync(workspace), readdirSync(outside)]).toEqual([["out.txt"], []]);
});

test("opencode downloads no package when it starts on a key", async () => {
  const asked = [];
  const registry = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void registry.close());
  const env = { npm_config_registry: `http://127.0.0.1:${registry.address().port}` };
  const { runtime, workspace } = await live("opencode", [{ text: "Done.", delayMs: 2000 }], { env });
  await runtime.execute({ prompt: "Go.", cwd: workspace, permission: "full-access" });
  expect(asked).toEqual([]);
});
