import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type Locator, type Page } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { binaryOf, freePort, scratch } from "../../../test/real/harness.ts";

const EXAMPLES = fileURLToPath(new URL("../..", import.meta.url));

/** The pages' zone. It is not the server's, so that a time which the server wrote would show. */
const TIME_ZONE = "Asia/Kathmandu";

export const localTime = (time: number) =>
  new Date(time).toLocaleTimeString("en-GB", { timeZone: TIME_ZONE, hour: "2-digit", minute: "2-digit" });

export const expectFocus = (target: Locator) =>
  expect.poll(() => target.and(target.page().locator(":focus")).count(), { timeout: 20_000 }).toBe(1);

/** An error with this text is drawn as one, and can be seen without scrolling. */
export async function expectError(page: Page, text: string | RegExp) {
  const note = page.locator(".error[role=alert]", { hasText: text }).last();
  await note.waitFor();
  const { y = -1, height = 0 } = (await note.boundingBox()) ?? {};
  expect(y).toBeGreaterThanOrEqual(0);
  expect(y + height).toBeLessThanOrEqual((page.viewportSize()?.height ?? 0) + 1);
}

/** Narrows the page to a phone's width, where nothing may scroll sideways. */
export async function expectFitsPhone(page: Page) {
  await page.setViewportSize({ width: 390, height: 780 });
  const scrolling = `[...document.querySelectorAll("html, main, dialog, .scroll")]
    .filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.outerHTML.slice(0, 200))`;
  expect(await page.evaluate(scrolling)).toEqual([]);
}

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
  const context = await browser.newContext({
    viewport: { width: 1080, height: 760 },
    locale: "en-GB",
    timezoneId: TIME_ZONE,
  });
  const errors: Error[] = [];
  context.on("weberror", (error) => errors.push(error.error()));
  const page: Page = await context.newPage();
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
