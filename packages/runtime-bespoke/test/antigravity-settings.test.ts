import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { antigravity } from "@understudy/runtime-bespoke";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agy, codesOf, result } from "./antigravity.ts";
import { failureOf } from "./replay.ts";

const prompt = "Go.";
const permission = "full-access";
const MCP_RULE = "mcp(understudy_tools/*)";
const readRule = (home: string) => `read_file(${home}/mcp/understudy_tools)`;
const SETTINGS = 'process.env.HOME + "/.gemini/antigravity-cli/settings.json"';

/** It answers with the settings as they are while it runs. */
const ECHO_SETTINGS = {
  behaviour: `play(JSON.stringify({ status: "SUCCESS", response: fs.readFileSync(${SETTINGS}, "utf8") }))`,
};

describe("auth", () => {
  test("api_key selects the key route and passes the key in the environment alone", async () => {
    const { runtime, cwd, settings, starts } = agy({}, { auth: "api_key", apiKey: "dummy-given-key" });
    await runtime.execute({ prompt, cwd, permission });
    expect(settings().modelProvider).toBe("gemini");
    expect(starts()[0]?.env.GEMINI_API_KEY).toBe("dummy-given-key");
    expect(JSON.stringify([starts()[0]?.args, settings()])).not.toContain("dummy-given-key");
  });

  test("api_key takes the request's credentials, else the host's key, and changes nothing without one", async () => {
    const { runtime, cwd, file, starts } = agy({}, { auth: "api_key" });
    expect(await failureOf(runtime.execute({ prompt, cwd, permission }))).toMatchObject({ kind: "unavailable" });
    expect(existsSync(file)).toBe(false);
    vi.stubEnv("GEMINI_API_KEY", "dummy-host-key");
    await runtime.execute({ prompt, cwd, permission });
    await runtime.execute({ prompt, cwd, permission, credentials: { gemini: { apiKey: "dummy-tenant-key" } } });
    expect(starts().map(({ env }) => env.GEMINI_API_KEY)).toEqual(["dummy-host-key", "dummy-tenant-key"]);
  });

  test.each([
    ["login", "gemini", undefined, []],
    ["login", " Gemini ", undefined, []],
    ["login", "another", "another", []],
    [undefined, "gemini", "gemini", ["auth_mode_unset"]],
    [undefined, undefined, undefined, []],
  ] as const)("%s turns modelProvider %s into %s and passes no key", async (auth, before, after, warnings) => {
    const { runtime, cwd, save, settings, starts } = agy({}, { auth, env: { GOOGLE_API_KEY: "dummy-env-key" } });
    vi.stubEnv("GEMINI_API_KEY", "dummy-host-key");
    save({ modelProvider: before });
    expect(codesOf(await runtime.execute({ prompt, cwd, permission }))).toEqual(warnings);
    expect(settings().modelProvider).toBe(after);
    expect(JSON.stringify(starts())).not.toMatch(/dummy-\w+-key/);
  });

  test.each(["login", undefined] as const)("%s never bills the machine's login for a tenant", async (auth) => {
    const { runtime, cwd, starts } = agy({}, { auth });
    const credentials = { gemini: { apiKey: "dummy-tenant-key" } };
    expect((await failureOf(runtime.execute({ prompt, cwd, permission, credentials }))).kind).toBe("unavailable");
    expect(starts()).toEqual([]);
  });

  test("refuses an unknown mode, and a key that it would not use", () => {
    expect(() => antigravity({ auth: "apikey" as "api_key" })).toThrow(/"api_key" or "login", not "apikey"/);
    expect(() => antigravity({ apiKey: "dummy" })).toThrow(/only with auth: "api_key"/);
  });
});

describe("trust and allow rules", () => {
  test("are there before it starts, beside everything of the operator's, and are written once", async () => {
    const { runtime, cwd, home, file, save, settings } = agy(ECHO_SETTINGS);
    const permissions = { allow: ["command(git)"], deny: ["command(rm)"], ask: ["read_url(*)"] };
    save({ theme: "Größe", trustedWorkspaces: ["/gone"], permissions });
    const { text } = await runtime.execute({ prompt, cwd, permission });
    expect(JSON.parse(text)).toEqual({
      theme: "Größe",
      trustedWorkspaces: ["/gone", cwd],
      permissions: { ...permissions, allow: ["command(git)", MCP_RULE, readRule(home)] },
    });
    const { ino } = statSync(file);
    await runtime.execute({ prompt, cwd, permission });
    expect([statSync(file).ino, settings()]).toEqual([ino, JSON.parse(text)]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("name both spellings of a linked home", async () => {
    const { runtime, cwd, root, home, settings } = agy();
    symlinkSync(root, join(root, "alias"));
    vi.stubEnv("HOME", join(root, "alias"));
    await runtime.execute({ prompt, cwd, permission });
    const alias = join(root, "alias/.gemini/antigravity-cli");
    expect(settings().permissions.allow).toEqual([MCP_RULE, readRule(alias), readRule(home)]);
  });

  test.each(["a(b", "a)b", "a,b", "a*", "a\nb", "a\uFFFDb"])(
    "leave the read rule out for the home %j",
    async (name) => {
      const { runtime, cwd, root } = agy(ECHO_SETTINGS);
      vi.stubEnv("HOME", join(root, name));
      const response = await runtime.execute({ prompt, cwd, permission });
      expect(JSON.parse(response.text).permissions.allow).toEqual([MCP_RULE]);
      expect(codesOf(response)).toContain("allow_rule_skipped");
    },
  );

  test.each([{ permissions: "all" }, { permissions: { allow: "all" } }])(
    "leave %j alone, still write the rest, and say so when the run fails",
    async (odd) => {
      const failed = { stdout: [result({ status: "ERROR", error: "It broke." })], exitCode: 3 };
      const { runtime, cwd, save, settings } = agy(failed, { auth: "api_key", apiKey: "dummy-given-key" });
      save(odd);
      const error = await failureOf(runtime.execute({ prompt, cwd, permission }));
      expect(error.message).toMatch(/allow rules could not be added.*\nIt broke\./);
      expect(settings()).toEqual({ ...odd, trustedWorkspaces: [cwd], modelProvider: "gemini" });
    },
  );

  test("leave a trustedWorkspaces that is no list alone", async () => {
    const { runtime, cwd, save, settings } = agy();
    save({ trustedWorkspaces: "/one" });
    expect(codesOf(await runtime.execute({ prompt, cwd, permission }))).toEqual(["settings_not_updated"]);
    expect(settings().trustedWorkspaces).toBe("/one");
  });
});

describe("a temporary folder", () => {
  test("is trusted only while a run is in it, however that ends", async () => {
    const behaviour = `if (input.includes("Stall")) { console.log(stdout.split("\\n")[1]); setInterval(() => {}, 1000); } else ${ECHO_SETTINGS.behaviour}`;
    const { runtime, temporary, settings } = agy({ behaviour });
    const stalled = runtime.stream({ prompt: "Stall.", cwd: temporary, permission });
    for await (const event of stalled) {
      if (event.type !== "text-delta") continue;
      await runtime.execute({ prompt, cwd: temporary, permission });
      expect(settings().trustedWorkspaces).toEqual([temporary]);
      break;
    }
    expect((await failureOf(stalled.response)).kind).toBe("aborted");
    expect(settings().trustedWorkspaces).toEqual([]);
  });

  test("keeps the trust that the operator gave it, and loses what a killed host left", async () => {
    const { runtime, temporary, save, settings } = agy();
    save({ trustedWorkspaces: [temporary, join(temporary, "understudy-a1B2c3/workspace")] });
    await runtime.execute({ prompt, cwd: temporary, permission });
    expect(settings().trustedWorkspaces).toEqual([temporary]);
  });
});

describe("the file", () => {
  test.each([
    ["with a byte-order mark and CRLF", '\uFEFF{\r\n"theme": "dark"\r\n}\r\n', { theme: "dark" }],
    ["blank", " \n", {}],
  ])("is read when saved %s", async (_, content, kept) => {
    const { runtime, cwd, save, settings } = agy();
    save(content);
    expect(codesOf(await runtime.execute({ prompt, cwd, permission }))).toEqual([]);
    expect(settings()).toMatchObject({ ...kept, trustedWorkspaces: [cwd] });
  });

  test.each([
    ["not valid JSON at position 17", '{"key": "s3cret",}'],
    ["not valid JSON", '{"key": s3cret}'],
    ["does not hold a JSON object", "[]"],
    ["utf-8", Buffer.from('{"name": "Größe"}', "latin1")],
    ['"Allow" must be spelt "allow"', '{"permissions": {"Allow": ["command(*)"]}}'],
    ['under "id" is too large', '{"id": 12345678901234567890}'],
    ["larger than 8 MiB", `{"a": "${"x".repeat(8 * 2 ** 20)}"}`],
  ])("is left as it is, with a warning, when: %s", async (cause, content) => {
    const { runtime, cwd, file, save } = agy();
    save(content);
    const { warnings } = await runtime.execute({ prompt, cwd, permission });
    expect(warnings).toMatchObject([{ code: "settings_not_updated", message: expect.stringContaining(cause) }]);
    expect(warnings[0]?.message).toContain(file);
    expect(warnings[0]?.message).not.toContain("s3cret");
    expect(readFileSync(file).equals(Buffer.from(content))).toBe(true);
  });

  test.each([
    ["who is billed", "login", "full-access"],
    ["what is allowed", undefined, "workspace-write"],
  ] as const)("stops the run when it is malformed and decides %s", async (_, auth, level) => {
    const { runtime, cwd, file, save, starts } = agy({}, { auth });
    save("{");
    const error = await failureOf(runtime.execute({ prompt, cwd, permission: level }));
    expect(error).toMatchObject({ kind: "unavailable", scope: "request", message: expect.stringContaining(file) });
    expect([starts(), readFileSync(file, "utf8")]).toEqual([[], "{"]);
  });

  test("is swapped in whole, and keeps its link and its mode", async () => {
    const { runtime, cwd, root, file, save, settings } = agy();
    const real = join(root, "dotfile.json");
    save({});
    renameSync(file, real);
    symlinkSync(real, file);
    chmodSync(real, 0o640);
    const before = statSync(real).ino;
    await runtime.execute({ prompt, cwd, permission });
    expect(settings().trustedWorkspaces).toEqual([cwd]);
    expect([lstatSync(file).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
    expect(statSync(real).ino).not.toBe(before);
  });

  test("concurrent-config-writes: loses no entry to runs that start together", async () => {
    const { runtime, root, home, settings } = agy();
    const folders = ["a", "b", "c", "d", "e", "f"].map((name) => join(root, name));
    for (const folder of folders) mkdirSync(folder);
    await Promise.all(folders.map((cwd) => runtime.execute({ prompt, cwd, permission })));
    expect(settings().trustedWorkspaces.sort()).toEqual(folders);
    expect(readdirSync(home).filter((name) => name.startsWith("settings"))).toEqual(["settings.json"]);
  });

  test("waits for another process's lock, and keeps what that wrote", async () => {
    const { runtime, cwd, file, save, settings, starts } = agy();
    save({});
    mkdirSync(`${file}.lock`);
    const lockerRequire = createRequire(createRequire(import.meta.url).resolve("proper-lockfile"));
    const mkdir = vi.spyOn(lockerRequire("graceful-fs"), "mkdir");
    onTestFinished(() => mkdir.mockRestore());
    const response = runtime.execute({ prompt, cwd, permission });
    // By its third try it has twice been refused the lock. A run that ignored the lock would have started instead.
    const tries = () => mkdir.mock.calls.filter(([path]) => path === `${file}.lock`).length;
    await vi.waitUntil(() => tries() >= 3 || starts().length > 0, { timeout: 20_000 });
    expect([settings(), starts()]).toEqual([{}, []]);
    save({ trustedWorkspaces: ["/theirs"] });
    rmdirSync(`${file}.lock`);
    await response;
    expect(settings().trustedWorkspaces).toEqual(["/theirs", cwd]);
  });

  test("takes over the lock of a process that died", async () => {
    const { runtime, cwd, file, settings } = agy();
    mkdirSync(`${file}.lock`, { recursive: true });
    utimesSync(`${file}.lock`, 0, 0);
    await runtime.execute({ prompt, cwd, permission });
    expect(settings().trustedWorkspaces).toEqual([cwd]);
  });
});

describe("without the OS sandbox, workspace-write is refused", () => {
  test.each([
    [{ permissions: { allow: ["read_file(/etc)", "command(git)"] } }, "command(git)"],
    [{ toolPermission: "always-proceed" }, "toolPermission"],
    [{ allowNonWorkspaceAccess: true }, "allowNonWorkspaceAccess"],
  ])("under the settings %j", async (grants, named) => {
    const { runtime, cwd, save, settings, starts } = agy();
    save(grants);
    const error = await failureOf(runtime.execute({ prompt, cwd }));
    expect(error).toMatchObject({ kind: "unsupported", message: expect.stringContaining(named) });
    expect([starts(), settings()]).toEqual([[], grants]);
  });

  test("in a repository with hooks", async () => {
    const { runtime, cwd } = agy();
    for (const name of [".git", ".agents", "app"]) mkdirSync(join(cwd, name));
    writeFileSync(join(cwd, ".agents/hooks.json"), "{}");
    const error = await failureOf(runtime.execute({ prompt, cwd: join(cwd, "app") }));
    expect(error).toMatchObject({ kind: "unsupported", message: expect.stringContaining(".agents/hooks.json") });
  });
});
