import { EFFORTS } from "@understudy/core";
import { CATALOG, RUNTIME_IDS } from "@understudy/core/catalog";
import { clampEffort, effortLevels } from "@understudy/core/effort";
import { expect, test } from "vitest";

test.each([
  ["claude", undefined, "low medium high xhigh max"],
  ["codex", undefined, "low medium high xhigh xhigh"],
  ["antigravity", undefined, "low medium high high high"],
  ["grok", undefined, "low medium high high high"],
  ["openai_compat", undefined, "low medium high high high"],
  ["gemini", undefined, "- - - - -"],
  ["qwen", undefined, "low medium high xhigh xhigh"],
  ["cursor", undefined, "- - - - -"],
  ["claude", "claude-sonnet-4-6", "low medium high high max"],
  ["claude", "Claude-Haiku-4-5", "- - - - -"],
  ["codex", "gpt-6-astra", "low medium high xhigh max"],
  ["codex", "a-model-from-the-future", "low medium high xhigh xhigh"],
])("%s with the model %s takes the five levels as: %s", (id, model, applied) => {
  expect(EFFORTS.map((effort) => clampEffort(id, effort, model).effort ?? "-").join(" ")).toBe(applied);
});

test("every change is flagged, no level is raised, and unset stays unset", () => {
  for (const id of RUNTIME_IDS) {
    expect(clampEffort(id, undefined)).toEqual({ effort: undefined, clamped: false });
    for (const asked of EFFORTS) {
      const { effort, clamped } = clampEffort(id, asked);
      expect(clamped).toBe(effort !== asked);
      expect(EFFORTS.indexOf(effort)).toBeLessThanOrEqual(EFFORTS.indexOf(asked));
    }
  }
});

test("an alias or an entry of your own works, and a level below all of its own becomes its lowest", () => {
  expect(effortLevels(" Claude-Code ")).toEqual(CATALOG.claude.efforts.levels);
  expect(clampEffort({ id: "acme", efforts: { levels: ["max", "high"] } }, "low")).toEqual({
    effort: "high",
    clamped: true,
  });
});

test.each([
  ["codx", "low", /Did you mean "codex"/],
  ["codex", "hihg", /Did you mean "high"/],
])("clampEffort(%s, %s) is refused", (id, effort, message) => {
  expect(() => clampEffort(id, effort)).toThrow(
    expect.objectContaining({ kind: "invalid_request", message: expect.stringMatching(message) }),
  );
});
