import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { childEnvironment } from "../src/environment.ts";
import { findBinary } from "../src/find-binary.ts";
import { scratchFolder } from "./children.ts";

function program(path: string, content = "", mode = 0o755) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

describe("findBinary", () => {
  test("tries PATH, then the caller's folders, then the installers'", () => {
    const HOME = scratchFolder();
    const find = () => findBinary("some-agent", { env: { HOME, PATH: join(HOME, "path") }, folders: ["~/own"] })?.path;
    expect(find()).toBeUndefined();
    for (const folder of [".volta/bin", ".local/bin", "own", "path"]) {
      const path = program(join(HOME, folder, "some-agent"));
      expect(find()).toBe(path);
    }
  });

  test("passes over folders, files that cannot run, and relative entries", () => {
    const HOME = scratchFolder();
    mkdirSync(join(HOME, "a/some-agent"), { recursive: true });
    program(join(HOME, "b/some-agent"), "", 0o644);
    program(join(HOME, "c/some-agent"));
    const PATH = [join(HOME, "a"), join(HOME, "b"), "", relative(process.cwd(), join(HOME, "c"))].join(":");
    expect(findBinary("some-agent", { env: { HOME, PATH } })).toBeUndefined();
    expect(findBinary("~/c/some-agent", { env: { HOME } })?.path).toBe(join(HOME, "c/some-agent"));
  });
});

describe("findBinary on Windows", () => {
  const find = (folder: string) =>
    findBinary("agent", {
      platform: "win32",
      env: { Path: `"${folder}";`, PathExt: ".EXE;.CMD", USERPROFILE: folder },
    });

  test.each([
    ["npm", 'IF EXIST "%dp0%\\node.exe" (\r\n)\r\nendLocal & "%_prog%"  "%dp0%\\node_modules\\a b\\cli.js" %*\r\n'],
    ["pnpm", '@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\node_modules\\a b\\cli.js" %*\r\n)'],
  ])("windows-shim-cuts-prompt: the shim of %s resolves to Node and its script", (_, shim) => {
    const folder = scratchFolder();
    program(join(folder, "agent"), "#!/bin/sh");
    const path = program(join(folder, "agent.cmd"), shim);
    const script = program(join(folder, "node_modules/a b/cli.js"));
    expect(find(folder)).toEqual({ path, file: process.execPath, args: [script] });
  });

  test("a shim of a native program resolves to it, and an .exe outranks a shim", () => {
    const folder = scratchFolder();
    program(join(folder, "agent.cmd"), '"%dp0%\\bin\\real.exe"   %*');
    const real = program(join(folder, "bin/real.exe"));
    expect(find(folder)).toMatchObject({ file: real, args: [] });
    const exe = program(join(folder, "agent.exe"));
    expect(find(folder)?.file).toBe(exe);
  });

  test("Cursor's shim, which starts PowerShell, resolves to its newest whole version", () => {
    const folder = scratchFolder();
    const path = program(
      join(folder, "agent.cmd"),
      '%SystemRoot%\\powershell.exe -NoProfile -File "%SCRIPT_DIR%\\cursor-agent.ps1" %*',
    );
    expect(find(folder)).toBeUndefined();
    const install = (version: string) =>
      ["node.exe", "index.js"].map((name) => program(join(folder, "versions", version, name)));
    install("2026.9.30-ffff");
    const [file, script] = install("2026.10.02-11-30-00-abc1");
    program(join(folder, "versions/2026.11.01-abc2/index.js"));
    expect(find(folder)).toEqual({ path, file, args: [script] });
  });

  test("a batch file that only a shell could run is not used", () => {
    const folder = scratchFolder();
    program(join(folder, "agent.cmd"), "@echo %*");
    expect(find(folder)).toBeUndefined();
  });
});

describe("childEnvironment", () => {
  test("keeps the allowlist and what is asked for, and nothing else", () => {
    const env = { PATH: "/bin", https_proxy: "p", TZ: "", PWD: "/old", OPENAI_API_KEY: "k", CLAUDECODE: "1" };
    const more = { NODE_OPTIONS: "-r x", EXTRA: "e", LANG: "C" };
    const options = { cwd: "/new", env: { ...env, ...more }, inherit: ["EXTRA"], set: { A: "1", LANG: undefined } };
    expect(childEnvironment({ ...options, platform: "linux" })).toEqual({
      PATH: "/bin",
      https_proxy: "p",
      EXTRA: "e",
      A: "1",
      PWD: "/new",
    });
  });

  test("on Windows, names ignore case and are never given twice", () => {
    const env = { Path: "C:\\a", SYSTEMROOT: "C:\\Windows", temp: "C:\\t", Secret_Token: "s" };
    expect(childEnvironment({ cwd: "C:\\w", env, platform: "win32", set: { path: "C:\\b", Temp: undefined } })).toEqual(
      {
        PATH: "C:\\b",
        SystemRoot: "C:\\Windows",
        PWD: "C:\\w",
      },
    );
  });
});
