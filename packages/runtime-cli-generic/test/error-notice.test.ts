import { expect, test } from "vitest";
import { replay } from "./replay.ts";

function qwenSays(text: string, tokens: number) {
  const usage = { input_tokens: tokens, output_tokens: tokens };
  const stdout = [
    { type: "assistant", parent_tool_use_id: null, message: { content: [{ type: "text", text }], usage } },
    { type: "result", subtype: "success", is_error: false, result: text },
  ];
  return replay("qwen", { stdout }).run();
}

test.each([
  ["[API Error: 401 no]", "auth"],
  ["Let me see[API Error: 429 Slow down]\nPossible quota limitations in place", "rate_limited"],
])("an older Qwen's success that ends in its own notice is a failure: %j", async (text, kind) => {
  const { error, shown } = await qwenSays(text, 0);
  expect([error?.kind, shown.includes("API Error")]).toEqual([kind, false]);
});

test("the same words from a model are an answer", async () => {
  expect((await qwenSays("[API Error: 401 no]", 9)).response.text).toBe("[API Error: 401 no]");
});
