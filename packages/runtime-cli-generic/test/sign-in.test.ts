import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { replay } from "./replay.ts";

afterEach(() => vi.unstubAllEnvs());

const acme = {
  auth: { keyVariable: "ACME_API_KEY", baseUrlVariable: "ACME_URL" },
  login: { flow: "browser", args: ["login"] },
  home: {
    path: "~/.acme",
    variable: "ACME_HOME",
    private: true,
    login: ["login.json"],
    settings: ["settings.json"],
    sessions: ["sessions/"],
  },
  args: ["--resume", "{{session}}"],
} as const;

/** A CLI that answers with its stored login, and whose user is signed in. */
function signedIn(before = "", options = {}) {
  const answer = 'stdout = fs.existsSync(home("login.json")) ? fs.readFileSync(home("login.json")) : "no login"';
  const cli = replay(
    acme,
    { before: `const home = (name) => process.env.ACME_HOME + "/" + name; ${answer}; ${before}` },
    options,
  );
  const home = join(cli.root, ".acme");
  mkdirSync(home);
  writeFileSync(join(home, "login.json"), "stored login");
  writeFileSync(join(home, "settings.json"), "own settings");
  return { ...cli, home };
}

describe("the credential of a run", () => {
  test("is the request's, else the factory's, else the host's, else the stored login, and never two", async () => {
    const used = async (options, request?) => {
      const { start, response } = await signedIn("", options).run(request);
      return [start.env.ACME_API_KEY, response.text];
    };
    expect(await used({})).toEqual([undefined, "stored login"]);
    vi.stubEnv("ACME_API_KEY", " host-key\r\n");
    expect(await used({})).toEqual(["host-key", "no login"]);
    expect(await used({ apiKey: "factory-key" })).toEqual(["factory-key", "no login"]);
    const credentials = { acme: { apiKey: "tenant-key" } };
    expect(await used({ env: { ACME_API_KEY: "factory-key" } }, { credentials })).toEqual(["tenant-key", "no login"]);
  });

  test("is never the operator's when a tenant has none for this provider", async () => {
    const { error, start } = await signedIn("", { apiKey: "factory-key" }).run({
      credentials: { openai: { apiKey: "k" } },
    });
    expect([error.kind, start]).toEqual(["unavailable", undefined]);
  });

  test("is never the host's key or login at a baseUrl given in code", async () => {
    vi.stubEnv("ACME_API_KEY", "host-key");
    const { error, start } = await signedIn("", { baseUrl: "http://127.0.0.1:1" }).run();
    expect([error.kind, start]).toEqual(["unavailable", undefined]);
  });

  test("is asked for by name when there is none", async () => {
    expect((await replay(acme).run()).error.message).toMatch(/API key.*ACME_API_KEY.*`acme login`/);
  });

  test("follows the model's provider on OpenCode, and no other key of the host is passed", async () => {
    vi.stubEnv("OPENAI_API_KEY", "host-openai-key");
    vi.stubEnv("ANTHROPIC_API_KEY", "host-anthropic-key");
    const { start } = await replay("opencode", {}, { apiKey: undefined }).run({ model: "openai/gpt-5" });
    expect(Object.values(start.env).filter((value) => value.includes("host-"))).toEqual(["host-openai-key"]);
    expect(JSON.parse(start.env.OPENCODE_CONFIG_CONTENT).enabled_providers).toEqual(["openai"]);
    expect(start.args.join(" ")).toContain("-m openai/gpt-5");
  });
});

describe("a private home", () => {
  test("links to the login and sessions, and copies nothing", async () => {
    const { run, home } = signedIn('fs.writeFileSync(home("sessions/1"), ""); fs.writeFileSync(home("cache"), "")');
    const { start } = await run();
    expect(start.files).toEqual({});
    expect(readdirSync(home, { recursive: true }).sort()).toEqual([
      "login.json",
      "sessions",
      "sessions/1",
      "settings.json",
    ]);
  });

  test("keeps a token that the CLI refreshed by renaming, but not settings that it replaced", async () => {
    const replace = (name) => `fs.writeFileSync(home("new"), "changed"); fs.renameSync(home("new"), home("${name}"));`;
    const { run, home } = signedIn(replace("login.json") + replace("settings.json"));
    await run();
    expect(readFileSync(join(home, "login.json"), "utf8")).toBe("changed");
    expect(readFileSync(join(home, "settings.json"), "utf8")).toBe("own settings");
  });

  test.each([
    ["kimi", ".kimi-code", "config.toml", { effort: "high", system: "Be brief." }],
    ["kiro", ".kiro", "settings/cli.json", { mcpServers: { docs: { command: "docs" } } }],
  ] as const)("takes %s's per-run files without writing through a link", async (id, folder, settings, request) => {
    const { run, root } = replay(
      id,
      {},
      { apiKey: undefined, env: { MOONSHOT_API_KEY: undefined, KIMI_API_KEY: undefined, KIRO_API_KEY: undefined } },
    );
    const home = join(root, folder);
    for (const name of ["credentials", "settings", "sessions"]) mkdirSync(join(home, name), { recursive: true });
    for (const name of ["credentials/login.json", settings]) writeFileSync(join(home, name), "own");
    if (id === "kimi") mkdirSync(join(home, "oauth"));
    const before = readdirSync(home, { recursive: true });

    expect(Object.keys((await run(request)).start.files)).not.toEqual([]);
    expect(readdirSync(home, { recursive: true })).toEqual(before);
    expect(readFileSync(join(home, settings), "utf8")).toBe("own");
  });
});

describe("a login that is due", () => {
  /** A CLI that notes each renewal. It saves in place, and takes long enough for a second one to collide. */
  function expiredLogin(renew = "fs.writeFileSync(login, JSON.stringify({ expires: Date.now() + 1e7 }))") {
    const before = `const login = process.env.ACME_HOME + "/login.json";
      if (JSON.parse(fs.readFileSync(login)).expires < Date.now()) {
        fs.appendFileSync("renewals", "x");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
        ${renew};
      }`;
    const cli = replay({ ...acme, home: { ...acme.home, renewal: { expiry: "expires" } } }, { before });
    const home = join(cli.root, ".acme");
    mkdirSync(home);
    writeFileSync(join(home, "login.json"), '{"expires":1}');
    return {
      ...cli,
      home,
      lock: join(home, "login.json.understudy.lock"),
      renewals: () => readFileSync(join(cli.cwd, "renewals"), "utf8"),
    };
  }

  test("is renewed by one of many runs, and no lock is left", async () => {
    const { run, renewals, lock } = expiredLogin();
    const runs = await Promise.all([run(), run(), run()]);
    expect(runs.map(({ response }) => response.text)).toEqual(["OK", "OK", "OK"]);
    expect([renewals(), existsSync(lock)]).toEqual(["x", false]);
  });

  test("goes to the next run when one fails to renew it", async () => {
    const { run, renewals } = expiredLogin("exitCode = 1");
    await Promise.all([run(), run()]);
    expect(renewals()).toBe("xx");
  });

  test("is waited for only until an abort, and not at all when the lock is a dead host's", async () => {
    const { run, lock, starts } = expiredLogin();
    mkdirSync(lock);
    expect((await run({ signal: AbortSignal.timeout(300) })).error.kind).toBe("aborted");
    expect(starts()).toEqual([]);
    utimesSync(lock, 0, 0);
    expect((await run()).response.text).toBe("OK");
  });
});
