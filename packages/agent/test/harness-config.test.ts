import { createRegistry } from "@understudy/agent";
import { CATALOG } from "@understudy/core/catalog";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { harnessConfig, machine } from "./support/machine.ts";

const PRINT_ARGUMENTS = `printf '[%s]' "$@" "$MY_KEY" "$OTHER_API_KEY"`;
const MINE = { binary: "my-cli", template: ["--ask", "{{PROMPT}}", "--model", "{{MODEL}}"], env_keys: ["MY_KEY"] };
const run = async (cwd: string, prompt = "hi") =>
  (await createRegistry().chain()).execute({ prompt, cwd, permission: "full-access" });

test("a made-up CLI joins the default chain and answers; placeholders in the prompt stay text", async () => {
  const { program, root } = machine();
  program("my-cli", PRINT_ARGUMENTS);
  harnessConfig({ mine: { ...MINE, extra_args: ["--quiet"] } });
  vi.stubEnv("MY_KEY", "k");
  vi.stubEnv("OTHER_API_KEY", "not for it");
  const prompt = "say {{MODEL}} {{TIMEOUT}} $(id) $& 'x'";
  expect(await run(root, prompt)).toMatchObject({ runtime: "mine", text: `[--ask][${prompt}][--quiet][k][]` });
});

test("{{TIMEOUT}} is the run's time limit, and with no {{PROMPT}} the prompt goes on stdin", async () => {
  const { program, root } = machine();
  program("my-cli", `printf '[%s]' "$@"; cat`);
  harnessConfig({ mine: { binary: "my-cli", template: ["--limit", "{{TIMEOUT}}"] } });
  const chain = await createRegistry().chain();
  const request = { prompt: "hi", cwd: root, permission: "full-access" } as const;
  expect((await chain.execute({ ...request, timeoutMs: 900_000 })).text).toMatch(/^\[--limit\]\[\d[\dhms]*s\]hi$/);
});

test("an absent binary and an unset credential are skipped; model_chain is tried in order", async () => {
  const { program, root } = machine();
  program("my-cli", `[ "$2" = big ] && { echo "model big not found (404)" >&2; exit 1; }; echo "from $2"`);
  const third = { binary: "my-cli", template: ["-m", "{{MODEL}}", "{{PROMPT}}"], model_chain: ["big", "small"] };
  harnessConfig({ gone: { ...MINE, binary: "absent", env_keys: [] }, mine: MINE, third });
  vi.stubEnv("AGENT_HARNESS_CHAIN", "gone,mine,third");
  const { text, attempts } = await run(root);
  expect(text).toBe("from small");
  expect(attempts.map(({ runtime, outcome }) => `${runtime} ${outcome}`)).toEqual([
    "gone skipped",
    "mine skipped",
    "third failed",
    "third succeeded",
  ]);
});

test("a template replaces a built-in's whole command line, and its own limits are no longer trusted", async () => {
  const { program, root } = machine();
  program("claude", PRINT_ARGUMENTS);
  vi.stubEnv("ANTHROPIC_API_KEY", "dummy");
  harnessConfig({ claude: { template: ["--print={{PROMPT}}", "--yolo"] } });
  expect((await run(root)).text).toBe("[--print=hi][--yolo][][]");
  expect(createRegistry().entries[0]?.permissions).toBeUndefined();
});

test("a bespoke CLI takes a renamed flag, and the removal of a field", async () => {
  const { program, root, starts } = machine();
  program("claude", "exit 1");
  vi.stubEnv("ANTHROPIC_API_KEY", "dummy");
  harnessConfig({ claude: { rename_flags: { "--verbose": ["--chatty"] }, parts: { instructions: null } } });
  await expect(run(root)).rejects.toMatchObject({ kind: "exhausted" });
  const argv = starts().at(-1);
  expect(argv).toContain("stream-json --chatty --input-format");
  expect(argv).not.toContain("--add-dir");
});

test("a subscription token in env_keys is not taken for an API key", () => {
  machine();
  harnessConfig({ claude: { env_keys: ["CLAUDE_CODE_OAUTH_TOKEN", "TEAM_KEY"] } });
  expect(createRegistry().entries[0]?.auth).toMatchObject({
    keySources: ["TEAM_KEY"],
    keyVariable: "ANTHROPIC_API_KEY",
  });
});

test("every value in the catalog is accepted as an override", () => {
  machine();
  harnessConfig(Object.fromEntries(Object.values(CATALOG).map(({ id, ...fields }) => [id, fields])));
  const { entries, warnings } = createRegistry();
  expect(warnings).toEqual([]);
  // In an override, null removes a field.
  const withoutNulls = (list: readonly object[]) => JSON.parse(JSON.stringify(list), (_, value) => value ?? undefined);
  expect(withoutNulls(entries)).toEqual(withoutNulls(Object.values(CATALOG)));
});

test("a BOM, CRLF, letter case and stray spaces change nothing; a near miss is reported", () => {
  machine();
  harnessConfig({ mine: MINE });
  const clean = createRegistry().entries;
  const typed = { " Mine ": { Binary: " my-cli ", TEMPLATE: MINE.template, envKeys: [" MY_KEY"], extra_arg: [] } };
  vi.stubEnv("AGENT_HARNESS_CONFIG", `\uFEFF${JSON.stringify(typed, null, 2).replaceAll("\n", "\r\n")}`);
  const { entries, warnings } = createRegistry();
  expect(entries).toEqual(clean);
  expect(warnings).toEqual([{ code: "config_key_ignored", message: expect.stringContaining('mean "extra_args"') }]);
});

test.each([
  ['{"mine": {"binary": "x",}}', /not valid JSON: .*position 24/],
  ['{"a": {"env": {"K": hunter2}}}', /^(?!.*unter2).*not valid JSON/s],
  ["[]", /must be an object keyed by runtime/],
  ['{"claude": null}', /claude must be an object/],
  ['{"claude": {"template": "-p {{PROMPT}}"}}', /claude.template must be a list/],
  ['{"claude": {"extra_args": ["--max-turns", 3]}}', /claude.extra_args\[1\] must be a string/],
  ['{"claude": {"permissions": {"read-only": ["nativ"]}}}', /Did you mean "native"/],
  ['{"cladue": {"extra_args": []}}', /needs a binary and a template. Did you mean "claude"/],
  ['{"mine": {"binary": "x", "template": ["{{PROMT}}"]}}', /Unknown placeholder.*Did you mean "prompt"/],
  ['{"codex": {"failures": [{"pattern": "(", "kind": "auth"}]}}', /Invalid regular expression/],
  ['{"agy": {}, "antigravity": {}}', /antigravity is there twice/],
  ['{"mine": {"binary": "x", "args": [], "install": {"channel": "npm"}}}', /needs a channel and a package/],
  ['{"__proto__": {"binary": "x", "args": []}}', /cannot name a runtime/],
  [`{"qwen": {"label": "${"x".repeat(2 ** 17)}"}}`, /larger than the limit of 131072 bytes/],
  [`{"qwen": {"output": {"rules": ${"[".repeat(5000)}${"]".repeat(5000)}}}}`, /nested at most 32 deep/],
])("reports the cause in invalid config %#", (json, cause) => {
  machine();
  vi.stubEnv("AGENT_HARNESS_CONFIG", json);
  expect(() => createRegistry()).toThrow(cause);
  expect(() => createRegistry()).toThrow(/^AGENT_HARNESS_CONFIG: /);
});

test("any value for any field is either taken or refused by name", () => {
  machine();
  const field = fc.constantFrom(...new Set(Object.values(CATALOG).flatMap(Object.keys)), "template", "env_keys");
  const property = fc.property(fc.constantFrom("claude", "qwen"), field, fc.jsonValue(), (id, name, value) => {
    harnessConfig({ [id]: { [name]: value } });
    try {
      createRegistry().infer("claude-x");
    } catch (error) {
      expect(error).toMatchObject({ kind: "invalid_request", message: expect.stringContaining(id) });
    }
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});
