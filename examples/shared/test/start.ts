import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { binaryOf, freePort, scratch } from "../../../test/real/harness.ts";

const EXAMPLES = fileURLToPath(new URL("../..", import.meta.url));

interface Place {
  readonly cwd?: string;
  readonly env?: Record<string, string>;
}

/** Runs until the test ends. */
function start(file: string, args: string[], { cwd, env }: Place) {
  const child: ChildProcess = spawn(file, args, { cwd, env: { ...process.env, ...env }, stdio: "pipe" });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", (chunk) => {
      output += chunk;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  async function printed(pattern: RegExp): Promise<string> {
    await vi.waitFor(() => expect(output).toMatch(pattern), 60_000);
    return pattern.exec(output)?.[0] ?? "";
  }
  return { child, ended, printed };
}

/** Starts an example, by name or by folder, as its user would: on the built packages. */
export function startExample(name: string, args: string[] = [], place: Place = {}) {
  return start(process.execPath, [resolve(EXAMPLES, name, "main.mjs"), ...args], place);
}

export async function startServer(name: string, args: string[] = [], env: Record<string, string> = {}) {
  const example = startExample(name, args, { env: { PORT: "0", ...env } });
  return { ...example, url: await example.printed(/http:\/\/127\.0\.0\.1:\d+(?=\s)/) };
}

export async function startRedis(): Promise<string> {
  const port = String(await freePort());
  const args = ["--bind", "127.0.0.1", "--port", port, "--save", ""];
  await start(binaryOf("redis-server"), args, { cwd: scratch().root }).printed(/Ready to accept/);
  return `redis://127.0.0.1:${port}`;
}

/** The test fails if the page throws. With UNDERSTUDY_TEST_SCREENSHOTS set, `screenshot` renews a README's picture. */
export async function openPage(url: string) {
  const browser = await chromium.launch({ executablePath: binaryOf("chromium") });
  const page: Page = await browser.newPage({ viewport: { width: 1080, height: 760 }, locale: "en-GB" });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  async function screenshot(name: string): Promise<void> {
    const path = resolve(EXAMPLES, name, "screenshot.png");
    if (process.env.UNDERSTUDY_TEST_SCREENSHOTS)
      await page.screenshot({ path, fullPage: true, animations: "disabled" });
  }
  return { page, screenshot };
}
