import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { PERMISSIONS } from "@understudy/core";
import { claude, codex } from "@understudy/runtime-bespoke";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { binaryOf, scratch } from "../../../test/real/harness.ts";
import { writeFiles } from "../../runtime-cli-generic/test/live.ts";
import { serve } from "./live.ts";

afterEach(() => vi.unstubAllEnvs());

function onHost(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

/** One event in AWS's binary framing. */
function awsFrame(event: string) {
  const header = (name: string, value: string) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(":message-type", "event"), header(":event-type", "chunk")]);
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(event).toString("base64") }));
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (...parts: Buffer[]) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  return checked(checked(word(16 + headers.length + payload.length), word(headers.length)), headers, payload);
}

/** Bedrock's and Vertex's endpoints, in front of the scripted server. */
async function cloud(modelUrl: string) {
  const calls: { path: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer(async (request, response) => {
    const { url: path = "", headers } = request;
    if (!/invoke-with-response-stream$|:streamRawPredict$/.test(path)) return response.writeHead(404).end("{}");
    calls.push({ path, headers });
    const body = JSON.stringify({ ...((await json(request)) as object), model: "claude-sonnet-4-6", stream: true });
    const reply = await fetch(`${modelUrl}/v1/messages`, {
      method: "POST",
      headers: { "user-agent": "claude-cli" },
      body,
    });
    const events = await reply.text();
    if (path.endsWith("Predict")) return response.writeHead(200, { "content-type": "text/event-stream" }).end(events);
    const frames = [...events.matchAll(/^data: (.+)/gm)].map(([, event = ""]) => awsFrame(event));
    response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" }).end(Buffer.concat(frames));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { calls, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe("claude", () => {
  const TOKEN = "dummy-gateway-token";
  const AWS_SECRET = "dummy-aws-secret";
  const PRINT_SECRETS = [{ call: { shell: 'echo "[$ANTHROPIC_AUTH_TOKEN$AWS_SECRET_ACCESS_KEY]"' } }, "Done."];

  async function setUp(script = ["Done."] as Parameters<typeof serve>[0]) {
    const { home, workspace: cwd } = scratch();
    // Both clouds' metadata services are switched off, so that only this test's servers are asked.
    onHost({ HOME: home, AWS_EC2_METADATA_DISABLED: "true" });
    const server = await serve(script);
    const run = (runtime = claude({ env: { METADATA_SERVER_DETECTION: "none" } })) =>
      runtime.execute({ prompt: "Hello.", cwd, model: "claude-sonnet-4-6" });
    return { home, server, run };
  }

  test("sends the host's token to its gateway in place of the host's key, and hides it from the shell", async () => {
    const { server, run } = await setUp(PRINT_SECRETS);
    onHost({ ANTHROPIC_BASE_URL: server.url, ANTHROPIC_AUTH_TOKEN: TOKEN, ANTHROPIC_API_KEY: "dummy-host-key" });
    expect((await run()).text).toBe("Done.");
    expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(server.requests[0]?.headers["x-api-key"]).toBeUndefined();
    expect(server.requests[1]?.toolResults.join()).toContain("[]");
  });

  test("takes a token and its gateway from the user's settings", async () => {
    const { home, server, run } = await setUp();
    const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_AUTH_TOKEN: TOKEN } });
    writeFiles(home, { ".claude/settings.json": `\uFEFF${settings}\r\n` });
    expect((await run()).text).toBe("Done.");
    expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${TOKEN}`);
  });

  test("keeps the host's token and cloud from a run that was given a key or an address", async () => {
    const { server, run } = await setUp();
    onHost({ ANTHROPIC_AUTH_TOKEN: TOKEN, CLAUDE_CODE_USE_BEDROCK: "1" });
    await expect(run(claude({ baseUrl: server.url }))).rejects.toThrow("never gets this machine's key");
    await run(claude({ baseUrl: server.url, apiKey: "dummy-given-key" }));
    expect(server.requests.map(({ headers }) => [headers["x-api-key"], headers.authorization])).toEqual([
      ["dummy-given-key", undefined],
    ]);
  });

  test.each(["the host's variables", "the user's settings"])("runs on Bedrock when %s say so", async (where) => {
    const { home, server, run } = await setUp(PRINT_SECRETS);
    const { url, calls } = await cloud(server.url);
    const env = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1", ANTHROPIC_BEDROCK_BASE_URL: url };
    onHost({ AWS_ACCESS_KEY_ID: "dummy-id", AWS_SECRET_ACCESS_KEY: AWS_SECRET, AWS_ENDPOINT_URL: url });
    if (where.endsWith("variables")) onHost(env);
    else writeFiles(home, { ".claude/settings.json": { env } });

    expect((await run()).text).toBe("Done.");
    expect(calls[0]?.headers.authorization).toMatch(/Credential=dummy-id\/\d+\/eu-west-1\/bedrock/);
    expect(server.requests[1]?.toolResults.join()).toContain("[]");
    expect((await claude().describe())[0]).toMatchObject({ endpoint: "bedrock" });
  });

  test("runs on Vertex when the host's variables say so", async () => {
    const { server, run } = await setUp();
    const { url, calls } = await cloud(server.url);
    onHost({ CLAUDE_CODE_USE_VERTEX: "true", CLAUDE_CODE_SKIP_VERTEX_AUTH: "1", ANTHROPIC_VERTEX_BASE_URL: url });
    onHost({ ANTHROPIC_VERTEX_PROJECT_ID: "mine", CLOUD_ML_REGION: "europe-west1" });
    expect((await run()).text).toBe("Done.");
    expect(calls[0]?.path).toContain("/projects/mine/locations/europe-west1/");
  });
});

/** A session bus of this test's own, with an unlocked GNOME Keyring on it. */
async function startKeyring(home: string) {
  const env = { HOME: home, PATH: process.env.PATH, DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/bus` };
  const start = (name: string, ...args: string[]) => {
    const child = spawn(binaryOf(name), args, { env, stdio: ["pipe", "pipe", "ignore"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  const bus = start("dbus-daemon", "--session", "--print-address", `--address=${env.DBUS_SESSION_BUS_ADDRESS}`);
  await once(bus.stdout, "data");
  start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets").stdin.end("password");
  const names = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
  await expect
    .poll(() => String(execFileSync(binaryOf("dbus-send"), names, { env })), { timeout: 30_000 })
    .toContain("org.freedesktop.secrets");
  return env;
}

test("codex runs at every level on a login that its settings keep in the OS keyring", async () => {
  const { home, workspace: cwd } = scratch();
  const env = await startKeyring(home);
  onHost({ HOME: home, DBUS_SESSION_BUS_ADDRESS: env.DBUS_SESSION_BUS_ADDRESS });
  const configDir = join(home, ".codex");
  writeFiles(configDir, { "config.toml": 'cli_auth_credentials_store = "keyring"\n' });
  expect(await codex().healthCheck()).toMatchObject({ ok: false, signedIn: false });
  execFileSync(binaryOf("codex"), ["login", "--with-api-key"], { env, input: "dummy-keyring-key", stdio: "pipe" });
  expect(existsSync(join(configDir, "auth.json"))).toBe(false);

  const server = await serve(["Done."]);
  const runtime = codex({ configDir, baseUrl: `${server.url}/v1` });
  expect(await codex().healthCheck()).toMatchObject({ ok: true, signedIn: true });
  await Promise.all(PERMISSIONS.map((permission) => runtime.execute({ prompt: "Hello.", cwd, permission })));
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(PERMISSIONS.map(() => "dummy-keyring-key"));
});
