import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { scriptedServer } from "@understudy/testing";
import { onTestFinished } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

export const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));

interface Options {
  readonly input?: string;
  readonly env?: Record<string, string | undefined>;
}

/** A new user's shell: an empty home, no key, and one folder in which agents are looked for. */
export function shell(baseEnv: Options["env"] = {}) {
  const folders = scratch();
  const bin = join(folders.root, "bin");
  mkdirSync(bin);
  const env = { PATH: process.env.PATH, HOME: folders.home, UNDERSTUDY_PATH: bin, TZ: "UTC", ...baseEnv };

  function start(args: readonly string[], options: Options = {}) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: folders.workspace, env: { ...env, ...options.env } });
    // The command may refuse its input before it has all been written.
    child.stdin.on("error", () => {}).end(options.input);
    const result = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]).then(
      ([stdout, stderr, [code]]) => ({ stdout, stderr, code }),
    );
    return { child, result };
  }

  function write(path: string, content: string | Uint8Array, mode = 0o644) {
    const file = join(folders.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  const understudy = (args: readonly string[], options?: Options) => start(args, options).result;
  return {
    ...folders,
    bin,
    env,
    start,
    write,
    understudy,
    json: async (args: readonly string[], options?: Options) =>
      JSON.parse((await understudy([...args, "--json"], options)).stdout),
    /** Puts a Node program among the agents. */
    program: (name: string, source: string) => write(`../bin/${name}`, `#!${process.execPath}\n${source}\n`, 0o755),
    /** Writes an agent.toml here whose one runtime is a scripted server, at a vendor's prices. */
    async localAgent(...script: Parameters<typeof scriptedServer>) {
      const server = await serve(...script);
      const runtime = `provider = "xai"\napi_url = "${server.url}/v1"\napi_key = "dummy"`;
      write("agent.toml", `[runtime]\n${runtime}\n[model]\npreferred = "grok-3"\n`);
      return server;
    },
  };
}

export async function serve(...script: Parameters<typeof scriptedServer>) {
  const server = await scriptedServer(...script);
  onTestFinished(() => server.close());
  return server;
}
