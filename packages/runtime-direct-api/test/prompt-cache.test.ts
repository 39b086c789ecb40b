import { openaiCompat } from "@understudy/runtime-openai-compat";
import { expect, it } from "vitest";
import { KEY, read, runtimeAt, scripted } from "./formats.ts";

const prompt = "Hi";
const CALL = { call: { name: "read", input: { path: "a" } } };
const history = [
  { role: "user", text: "One" },
  { role: "assistant", text: "Two" },
] as const;

const RUNTIMES = {
  Anthropic: (baseUrl: string, options = {}) => runtimeAt("anthropic", baseUrl, options),
  OpenRouter: (baseUrl: string, options = {}) =>
    openaiCompat({ preset: "openrouter", baseUrl, apiKey: KEY, ...options }),
};
const EACH = Object.entries(RUNTIMES);

it.each(EACH)("%s is asked to cache a tool loop and a conversation, and no lone question", async (_, create) => {
  const { url, requests } = await scripted([CALL, CALL, "Done"]);
  await create(url).execute({ prompt, tools: { read } });
  await create(url).execute({ prompt, history });
  await create(url).execute({ prompt });
  await create(url, { promptCache: false }).execute({ prompt, history, tools: { read } });
  const asked = { type: "ephemeral" };
  expect(requests.map(({ body }) => body.cache_control)).toEqual([asked, asked, asked, asked, undefined, undefined]);
  // A cache is read only for a prefix that is the same to the byte.
  const [first = "", second = "", third] = requests.map(({ body }) => JSON.stringify(body).slice(0, -2));
  expect([second.startsWith(first), third?.startsWith(second)]).toEqual([true, true]);
});

it.each(EACH)("a gateway for %s that rejects the field is asked without it", async (_, create) => {
  const error = { type: "invalid_request_error", message: "cache_control: Extra inputs are not permitted" };
  const { url } = await scripted(({ body }) => (body.cache_control ? { raw: { status: 400, body: { error } } } : "OK"));
  expect(await create(url).execute({ prompt, history })).toMatchObject({
    text: "OK",
    warnings: [{ code: "field_rejected" }],
  });
});

it("OpenRouter's other models cache unasked", async () => {
  const { url, requests } = await scripted(["OK"]);
  await RUNTIMES.OpenRouter(url).execute({ prompt, history, model: "openai/gpt-5.5" });
  expect(requests[0]?.body).not.toHaveProperty("cache_control");
});
