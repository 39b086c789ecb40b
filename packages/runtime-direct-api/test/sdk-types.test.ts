import { join } from "node:path";
import type { AgentRuntime } from "@understudy/core";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import ts from "typescript";
import { expect, it } from "vitest";
import { z } from "zod";
import { FORMATS, KEY, read, runtimeAt, scripted } from "./formats.ts";

// Google's SDK has no type for the REST body, only for its parts, and spells their strings as enums.
const TYPES = `
import type { MessageCreateParamsStreaming as anthropic } from "@anthropic-ai/sdk/resources/messages";
import type { Content, GenerationConfig, Tool } from "@google/genai";
import type { ChatCompletionCreateParamsStreaming as groq } from "groq-sdk/resources/chat/completions";
import type { ChatCompletionCreateParamsStreaming as chat } from "openai/resources/chat/completions";
import type { ResponseCreateParamsStreaming as responses } from "openai/resources/responses/responses";
import type { CompletionCreateParamsStreaming as together } from "together-ai/resources/chat/completions";
type Plain<T> = T extends string ? \`\${T}\` : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;
type gemini = Plain<{ contents: Content[]; systemInstruction?: Content; tools?: Tool[]; generationConfig?: GenerationConfig }>;
`;

const maxOutputTokens = 1000;
const RUNTIMES: [type: string, create: (baseUrl: string) => AgentRuntime][] = [
  ...FORMATS.map((format) => [format, (baseUrl) => runtimeAt(format, baseUrl, { maxOutputTokens })]),
  ...(["groq", "together"] as const).map((preset) => [
    preset,
    (baseUrl) => openaiCompat({ preset, baseUrl, apiKey: KEY, maxOutputTokens }),
  ]),
];

/** What a runtime really sends, with every feature of a request in use. */
async function bodiesOf(create: (baseUrl: string) => AgentRuntime): Promise<string[]> {
  const call = ["a", 1].map((path) => ({ name: "read", input: { path } }));
  const { url, requests } = await scripted([{ text: "Looking.", call }, '{"count":1}']);
  const output = z.object({ count: z.number() });
  const history = [
    { role: "user", text: "One" },
    { role: "assistant", text: "Two" },
  ] as const;
  const images = [{ data: "AQID", mediaType: "image/png" }];
  const runtime = create(url);
  await runtime.execute({ prompt: "Hi", system: "Be brief.", history, images, tools: { read }, output });
  for (const effort of ["low", "medium", "high", "xhigh", "max"] as const) {
    await runtime.execute({ prompt: "Hi", effort, output });
  }
  return requests.map(({ body }) => JSON.stringify(body));
}

function compile(source: string): string {
  const file = join(import.meta.dirname, "bodies.mts");
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ["lib.es2022.d.ts"], types: [] };
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  const { readFile } = host;
  host.readFile = (name) => (name === file ? source : readFile(name));
  const program = ts.createProgram([file], options, host);
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(program, program.getSourceFile(file)), host);
}

it("every request body has the type that the vendor's SDK gives it", async () => {
  const lines: string[] = [];
  for (const [type, create] of RUNTIMES) {
    const bodies = await bodiesOf(create);
    lines.push(...bodies.map((body) => `(${body}) satisfies ${type};`));
    // The controls: a type that took anything would take these too, and the compiler would then say so.
    const [first = ""] = bodies;
    for (const wrong of [first.replace('"description"', '"summary"'), first.replace("1000", '"1000"')]) {
      lines.push(`// @ts-expect-error\n(${wrong}) satisfies ${type};`);
    }
  }
  expect(compile(TYPES + lines.join("\n"))).toBe("");
});
