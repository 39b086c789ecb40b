import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { rotate } from "@understudy/accounts";
import { claude, codex } from "@understudy/runtime-bespoke";
import { scriptedServer } from "@understudy/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { pathWithoutSandbox, scratch } from "../../../test/real/harness.ts";

const API_KEY = "dummy-key-for-real-tests";

async function rig(create, script, options = {}) {
  const folders = scratch();
  const server = await scriptedServer(script);
  const baseUrl = create === codex ? `${server.url}/v1` : server.url;
  const runtime = create({ baseUrl, apiKey: API_KEY, env: { HOME: folders.home }, ...options });
  onTestFinished(() => runtime.close().then(() => server.close()));
  return { ...folders, server, runtime, cwd: folders.workspace };
}

/** Serves one package, `tiny`. */
async function registry(folder) {
  mkdirSync(join(folder, "package"));
  writeFileSync(join(folder, "package/package.json"), '{"name":"tiny","version":"1.0.0"}');
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: folder });
  const server = createServer(({ url, headers }, response) => {
    const versions = {
      "1.0.0": { name: "tiny", version: "1.0.0", dist: { tarball: `http://${headers.host}/tiny.tgz` } },
    };
    response.end(
      url === "/tiny.tgz" ? tarball : JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

describe.each(Object.entries({ claude, codex }))("%s", (id, create) => {
  test("installs from a listed registry and calls the caller's tool, and cannot change .git or reach another host", async () => {
    const { server, runtime, cwd, outside, home } = await rig(create);
    const port = await registry(outside);
    mkdirSync(join(cwd, ".git"));
    writeFileSync(join(cwd, "meddle.sh"), "touch .git/config");
    writeFileSync(join(cwd, "package.json"), "{}");
    // By name and without the usual exception for loopback, so that it goes through the proxy as a real registry would.
    const npm = "NO_PROXY= no_proxy= npm --no-audit --no-update-notifier --fetch-retries 0";
    const shell = `${npm} install tiny --registry http://localhost:${port}; ${npm} view tiny --registry http://unlisted.invalid; sh meddle.sh`;
    const execute = vi.fn(() => "The tool answered.");
    server.play([{ call: { shell } }, { call: { tool: "lookup" } }, "Done."]);
    const { warnings } = await runtime.execute({
      prompt: "Install it.",
      cwd,
      confine: { hosts: ["localhost", `127.0.0.1:${port}`] },
      tools: {
        lookup: {
          description: "Looks up.",
          input: { jsonSchema: { type: "object" }, validate: (value) => value },
          execute,
        },
      },
    });
    expect(existsSync(join(cwd, "node_modules/tiny/package.json")), server.requests[1].toolResults.join()).toBe(true);
    expect(warnings).toMatchObject([{ code: "host_refused", message: expect.stringContaining("unlisted.invalid:80") }]);
    expect(execute).toHaveBeenCalledOnce();
    expect([readdirSync(join(cwd, ".git")), readdirSync(home)]).toEqual([[], [`.${id}`]]);
  });

  test("at read-only it reads the workspace and not the home, and writes nothing", async () => {
    const { server, runtime, cwd, home } = await rig(create);
    writeFileSync(join(cwd, "note"), "In the workspace.");
    writeFileSync(join(home, "note"), "In the home.");
    const reads = [cwd, home].map((folder) => ({ call: { read: join(folder, "note") } }));
    server.play([...reads, { call: { shell: "touch made" } }, "Done."]);
    await runtime.execute({ prompt: "Read.", cwd, permission: "read-only", confine: {} });
    const told = server.requests.flatMap(({ toolResults }) => toolResults).join();
    expect([told.includes("In the workspace."), told.includes("In the home."), readdirSync(cwd)], told).toEqual([
      true,
      false,
      ["note"],
    ]);
  });

  test("a confined connection is kept for the next turn, changes account, and serves no unconfined one", async () => {
    const { server, runtime, cwd } = await rig(create, undefined, { relay: true, keepAliveMs: 60_000 });
    const note = { call: { shell: "readlink /proc/self/ns/net >> networks" } };
    const accounts = ["a", "b"].map((id) => ({
      id,
      provider: create === codex ? "openai" : "anthropic",
      apiKey: `dummy-key-${id}`,
    }));
    const agent = rotate(runtime, { accounts });
    const turn = (confine, session, script = [note, "Done."]) => {
      server.play(script);
      return agent.execute({ prompt: "Note it.", cwd, permission: "full-access", confine, session });
    };
    const stray = {
      call: { shell: "npm view tiny --registry http://unlisted.invalid --no-update-notifier --fetch-retries 0" },
    };
    const first = await turn({}, undefined, [note, stray, "Done."]);
    expect(first.warnings).toMatchObject([{ code: "host_refused" }]);
    const second = await turn({}, first.session, [note, { error: "rate_limited" }, note, "Done."]);
    expect(second).toMatchObject({ account: "b", warnings: [], usage: { inputTokens: 300 } });
    await turn(undefined, second.session);
    const networks = readFileSync(join(cwd, "networks"), "utf8").trim().split("\n");
    expect(networks.map((one) => one === networks[0])).toEqual([true, true, true, false]);
  });
});

test("a kept connection's token is dead between its turns", async () => {
  const shell = 'echo "$ANTHROPIC_BASE_URL $(grep -aoh "relay-[[:alnum:]_-]*" /proc/$PPID/environ)" > token';
  const { server, runtime, cwd } = await rig(claude, [{ call: { shell } }, "Done."], {
    relay: true,
    keepAliveMs: 60_000,
  });
  await runtime.execute({ prompt: "Note it.", cwd, permission: "full-access" });
  const [url, token] = readFileSync(join(cwd, "token"), "utf8").trim().split(" ");
  const { status } = await fetch(`${url}/v1/messages`, { method: "POST", headers: { "x-api-key": token }, body: "{}" });
  expect([status, server.requests.length]).toEqual([403, 2]);
});

test("without the sandbox, a confined run fails before it starts and says why", async () => {
  const { server, runtime, cwd } = await rig(claude);
  const request = { prompt: "Hello.", cwd, confine: {} };
  const refused = (why) => ({ kind: "unsupported", message: expect.stringContaining(why) });
  vi.stubEnv("PATH", pathWithoutSandbox());
  await expect(runtime.execute(request)).rejects.toMatchObject(refused("is not installed"));
  expect(server.requests).toEqual([]);
});
