import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createRegistry } from "@understudy/agent";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { eventsOf } from "./support/login-events.ts";

const ACCEPT = { acceptRisk: true, timeoutMs: 90_000 };
const USER_CODE = "WXYZ-1234";

beforeEach(() => void vi.stubEnv("HOME", scratch().home));

/** A device-authorization server (RFC 8628) whose user gives `verdict` as soon as the CLI asks. */
async function deviceServer(verdict: "approves" | "denies") {
  const server = createServer(({ url: path = "" }, response) => {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (path.includes("/device")) {
      const page = {
        verification_uri: `${url}/activate`,
        verification_uri_complete: `${url}/activate?user_code=${USER_CODE}`,
      };
      return reply(200, { ...page, device_code: "device", user_code: USER_CODE, expires_in: 600, interval: 1 });
    }
    if (verdict === "denies") return reply(400, { error: "access_denied" });
    if (path.endsWith("/models")) return reply(200, { data: [{ id: "kimi-for-coding", context_length: 262_144 }] });
    return reply(200, { access_token: "access", refresh_token: "refresh", token_type: "Bearer", expires_in: 3600 });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return url;
}

test("claude gives its page, asks for the code, and asks again when it turns one down", async () => {
  const login = createRegistry().login("claude", ACCEPT);
  let requests = 0;
  const events = await eventsOf(login, ({ type }) => {
    if (type !== "code-request") return false;
    // Half a code, which the CLI refuses without asking the vendor.
    if (++requests === 1) login.submit("half-a-code");
    return requests === 2;
  });
  expect(events).toEqual([
    { type: "url", url: expect.stringMatching(/^https:\/\/claude\.(ai|com)\/.*authorize\?./) },
    { type: "code-request" },
    { type: "code-request" },
  ]);
});

test("codex gives the vendor's page, not its own callback server, and is ended when the caller leaves", async () => {
  const { root: configDir } = scratch();
  const events = await eventsOf(
    createRegistry().login("codex", { ...ACCEPT, configDir }),
    ({ type }) => type === "url",
  );
  expect(events).toEqual([
    { type: "url", url: expect.stringMatching(/^https:\/\/auth\.openai\.com\/.*redirect_uri=/) },
  ]);
  expect(await leftoverProcesses("codex.js login")).toEqual([]);
});

// Copilot 1.0.102 goes on polling after a denial, so only the caller or the timeout ends it.
test("copilot gives its page and code", async () => {
  const url = await deviceServer("denies");
  const entry = { login: { args: ["login", "--device-code", "--host", url] } };
  const login = createRegistry({ runtimes: { copilot: { entry } } }).login("copilot", ACCEPT);
  expect(await eventsOf(login, ({ type }) => type === "code")).toEqual([
    { type: "url", url: `${url}/activate` },
    { type: "code", code: USER_CODE },
  ]);
});

test("grok gives its page and code, and a denial is a failure", async () => {
  const url = await deviceServer("denies");
  const env = { GROK_OAUTH2_ISSUER: url, GROK_OAUTH2_CLIENT_ID: "test" };
  const registry = createRegistry({ runtimes: { grok: { env } } });
  expect(await eventsOf(registry.login("grok", ACCEPT))).toEqual([
    { type: "url", url: expect.stringContaining(`${url}/activate`) },
    { type: "code", code: USER_CODE },
    { type: "login-end", outcome: "failed", message: expect.stringMatching(/denied|cancel/i) },
  ]);
});

test("kimi goes from signed out, through its page and code, to signed in", async () => {
  const url = await deviceServer("approves");
  const env = { KIMI_CODE_OAUTH_HOST: url, KIMI_CODE_BASE_URL: url };
  const registry = createRegistry({ runtimes: { kimi: { env } } });
  const isSignedIn = async () => (await registry.status("kimi", { timeoutMs: 60_000 })).signedIn;
  expect(await isSignedIn()).toBe(false);
  expect(await eventsOf(registry.login("kimi", ACCEPT))).toMatchObject([
    { type: "url", url: `${url}/activate?user_code=${USER_CODE}` },
    { type: "code", code: USER_CODE },
    { type: "login-end", outcome: "signed-in" },
  ]);
  expect(await isSignedIn()).toBe(true);
});
