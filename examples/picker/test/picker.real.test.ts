import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { binaryOf, leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { openPage, startServer } from "../../shared/test/start.ts";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>";

test("the scripted machine shows each state, and takes a choice, a sign-in and an account", async () => {
  const picker = await startServer("picker", [], { GEMINI_API_KEY: "the-users-own-key" });
  await picker.printed(/Scripted/);
  const { page, screenshot } = await openPage(picker.url);
  const runtime = (name: RegExp) => page.getByRole("navigation").getByRole("button", { name });
  for (const state of [
    /Claude Code.*Signed out/,
    /Codex.*Cooling until \d\d:\d\d/,
    /Kimi.*Not installed/,
    /Gemini API.*No key/,
  ]) {
    await runtime(state).waitFor();
  }
  expect(await page.locator("#summary").textContent()).toContain("Vendor terms");
  expect(await page.getByRole("row", { name: /team/ }).textContent()).toBe("teamOpenAI$2.80$20.00");

  await runtime(/Codex/).click();
  await page.getByLabel("gpt-5.5").check();
  await page.getByLabel("Effort").selectOption("high");
  expect(await page.locator("#models code").textContent()).toMatch(/"codex".*"gpt-5\.5".*"high"/s);
  expect(await page.getByRole("row", { name: /gpt-5\.5/ }).textContent()).toContain("$5.00 / $30.00");
  expect(await page.getByLabel("Effort").textContent()).not.toContain("max");
  await screenshot("picker");
  await page.setViewportSize({ width: 390, height: 780 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  expect((await page.getByText(/^Version/).boundingBox())?.height).toBeLessThan(30);

  await runtime(/Claude Code/).click();
  await page.getByRole("button", { name: "Sign in" }).click();
  expect(await page.getByRole("button", { name: "Continue" }).isDisabled()).toBe(true);
  await page.getByLabel("I accept the risk").check();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByLabel("Code", { exact: true }).fill("any-code");
  await page.getByRole("button", { name: "Submit code" }).click();
  await page.getByText("Signed in to Claude Code.").waitFor();
  await page.getByRole("button", { name: "Close" }).click();
  await runtime(/Claude Code.*Ready/).waitFor();
  await page.getByRole("button", { name: "Send a test message" }).click();
  await page.getByText("Hello from a stand-in.").waitFor();

  await page.getByLabel("Name").fill("TEAM");
  await page.getByLabel("API key").fill("not-the-usual-shape");
  await page.getByText("Anthropic keys usually start with").waitFor();
  await page.getByRole("button", { name: "Add account" }).click();
  await page.locator("#key-hint .bad").waitFor();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByRole("button", { name: "Add account" }).click();
  await page.getByRole("cell", { name: MARKUP }).waitFor();
  await runtime(/Anthropic API.*Ready/).waitFor();
});

test("--real finds the real Codex, keeps an account, and charges it for a test message", async () => {
  const { home, outside: bin } = scratch();
  symlinkSync(binaryOf("codex"), join(bin, "codex"));
  const model = await scriptedServer([{ text: MARKUP, usage: { inputTokens: 100_000, outputTokens: 0 } }]);
  onTestFinished(() => model.close());
  // Not OPENAI_BASE_URL: an account's key is never sent to an endpoint that only a vendor's variable names.
  const codex = { extra_args: ["-c", `model_providers.understudy.base_url="${model.url}/v1"`] };
  const env = { HOME: home, UNDERSTUDY_PATH: bin, AGENT_HARNESS_CONFIG: JSON.stringify({ codex }) };
  const { page } = await openPage((await startServer("picker", ["--real"], env)).url);
  await page.getByRole("button", { name: /Claude Code.*Not installed/ }).waitFor();
  await page.getByRole("button", { name: /Codex.*Signed out/ }).click();
  await page.getByText("Model (live list)").waitFor();

  await page.getByLabel("Provider").selectOption("openai");
  await page.getByLabel("Name").fill("work");
  await page.getByLabel("API key").fill(" sk-proj-dummy-key ");
  await page.getByRole("button", { name: "Add account" }).click();
  await page.getByRole("button", { name: /Codex.*Ready/ }).waitFor();
  await page.getByLabel("gpt-5.5", { exact: true }).check();
  await page.getByLabel("Effort").selectOption("low");
  await page.getByRole("button", { name: "Send a test message" }).click();
  await page.getByRole("row", { name: "work OpenAI $0.50 No limit" }).waitFor();
  expect(await page.locator("#models [role=status]").textContent()).toBe(MARKUP);
  expect(model.requests).toMatchObject([
    { apiKey: "sk-proj-dummy-key", model: "gpt-5.5", body: { reasoning: { effort: "low" } } },
  ]);

  expect(readFileSync(join(home, ".understudy/config.toml"), "utf8")).not.toContain("dummy-key");
  const again = await startServer("picker", ["--real"], env);
  expect(await (await fetch(`${again.url}/api/accounts`)).json()).toMatchObject([{ account: "work", spentUsd: 0.5 }]);
});

test("the server itself refuses other sites, and a login whose risk was not accepted", async () => {
  const { url } = await startServer("picker");
  async function statusOf(method: string, headers: Record<string, string>) {
    const account = JSON.stringify({ id: "added", apiKey: "scripted-key" });
    const sent = request(`${url}/api/accounts`, { method, headers }).end(method === "POST" ? account : undefined);
    const [response] = await once(sent, "response");
    return response.resume().statusCode;
  }
  const otherHost = `other.example:${new URL(url).port}`;
  expect(await statusOf("POST", { origin: "https://other.example" })).toBe(403);
  expect(await statusOf("POST", {})).toBe(403);
  expect(await statusOf("POST", { host: otherHost, origin: `http://${otherHost}` })).toBe(403);
  expect(await statusOf("GET", { "sec-fetch-site": "cross-site" })).toBe(403);
  expect(await statusOf("POST", { origin: url })).toBe(200);

  const login = (body: string) => fetch(`${url}/api/login/claude`, { method: "POST", headers: { origin: url }, body });
  expect(await (await login('{"acceptRisk":"yes"}')).text()).toContain('"outcome":"risk-not-accepted"');

  let seen = "";
  for await (const chunk of (await login('{"acceptRisk":true}')).body ?? []) {
    seen += Buffer.from(chunk);
    if (!seen.includes("code-request")) continue;
    expect(await leftoverProcesses("stand-ins/claude auth login")).not.toEqual([]);
    break;
  }
  expect(seen).toContain("code-request");
  await expect.poll(() => leftoverProcesses("stand-ins/claude auth login"), { timeout: 20_000 }).toEqual([]);
});
