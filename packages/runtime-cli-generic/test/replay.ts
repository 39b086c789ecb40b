import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentRequest } from "@understudy/core";
import { CATALOG, type CatalogEntry } from "@understudy/core/catalog";
import { type CliOptions, genericCli } from "@understudy/runtime-cli-generic";
import { onTestFinished } from "vitest";
import { writeCli } from "../../../test/write-cli.ts";
import { collect } from "../../core/test/collect.ts";

export const API_KEY = "dummy-key-for-tests";

export interface Recording {
  /** Exact text, or records to print as lines of JSON. */
  readonly stdout?: string | readonly unknown[];
  readonly stderr?: string;
  /** `null`: it never exits. */
  readonly exitCode?: number | null;
  /** JavaScript to run first. It sees `fs`, `args` and `input`, and may change `stdout`, `stderr` and `exitCode`. */
  readonly before?: string;
}

export interface Start {
  readonly args: string[];
  readonly input: string;
  readonly cwd: string;
  readonly env: Record<string, string>;
  /** The run's private files, by path under its temporary folder. */
  readonly files: Record<string, string>;
}

/** What a real binary printed against a scripted endpoint. */
export function recorded(name: string): Recording & { stdout: string } {
  return JSON.parse(readFileSync(new URL(`./fixtures/recorded/${name}.json`, import.meta.url), "utf8"));
}

export function asLines(stdout: string | readonly unknown[]): string {
  return typeof stdout === "string" ? stdout : stdout.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** A runtime whose binary notes how it was started and plays a recording. A partial entry is a CLI of the user's own. */
export function replay(cli: string | Partial<CatalogEntry>, recording: Recording = {}, options: CliOptions = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "replay-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [cwd, log] = [join(root, "workspace"), join(root, "starts")];
  const { stdout = "OK\n", stderr = "", exitCode = 0, before = "" } = recording;
  const source = `#!${process.execPath}
    const fs = require("node:fs"), path = require("node:path");
    const args = process.argv.slice(2), input = fs.readFileSync(0, "utf8");
    if (args[0] === "--version" && ${typeof cli === "string"}) return console.log("9999.0.0");
    let [stdout, stderr, exitCode] = ${JSON.stringify([asLines(stdout), stderr, exitCode])};
    const tmp = path.dirname(process.env.TMPDIR ?? "/nowhere/tmp");
    const isListed = path.basename(tmp).startsWith("understudy") && !fs.existsSync(path.join(tmp, "sandbox"));
    const names = isListed ? fs.readdirSync(tmp, { recursive: true }) : [];
    const files = names.filter((name) => fs.lstatSync(path.join(tmp, name)).isFile())
      .map((name) => [name, fs.readFileSync(path.join(tmp, name), "utf8")]);
    const start = { args, input, cwd: process.cwd(), env: process.env, files: Object.fromEntries(files) };
    try { fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(start) + "\\n"); } catch {}
    ${before};
    process.stderr.write(stderr);
    process.stdout.write(stdout);
    if (exitCode === null) setInterval(() => {}, 1000);
    else process.exitCode = exitCode;`;
  mkdirSync(cwd);
  const binary =
    typeof cli === "string" ? writeCli(root, CATALOG[cli].binary, source, "9999.0.0") : writeCli(root, "cli", source);
  writeFileSync(log, "");

  const entry = typeof cli === "string" ? cli : { id: "acme", binary: "acme", args: [], ...cli };
  const apiKey = typeof cli === "string" ? API_KEY : undefined;
  // A recording asks no model, so the relay would count nothing.
  const runtime = genericCli(entry, { binary, apiKey, relay: false, ...options, env: { HOME: root, ...options.env } });
  const starts = (): Start[] =>
    readFileSync(log, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    root,
    cwd,
    runtime,
    starts,
    /** With full access unless the request says otherwise, so that no OS sandbox is needed. */
    async run(request: Partial<AgentRequest<unknown>> = {}) {
      const outcome = await collect(runtime.stream({ prompt: "Hello", cwd, permission: "full-access", ...request }));
      return { ...outcome, start: starts().at(-1) };
    },
  };
}
