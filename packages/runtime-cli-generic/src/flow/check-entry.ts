import type { CatalogEntry, Condition, InvocationPart, OutputMapping, OutputRule } from "@understudy/core/catalog";
import { choiceProblem, DEFAULT_SCOPES, invalid, isRecord, messageOf } from "@understudy/core/internal";

type Problem = string | undefined;

/** Naming the type makes a name that is added to it a compile error here. */
const namesOf = <Name extends string>(names: Record<Name, 0>): string[] => Object.keys(names);

// biome-ignore format: a list of names
const CONDITIONS = namesOf<Condition>({
  "no-tools": 0, "read-only": 0, "no-shell": 0, "workspace-write": 0, "full-access": 0,
  sandboxed: 0, workspaceSettings: 0, key: 0, login: 0, baseUrl: 0, resume: 0, images: 0, mcp: 0,
});
const PART_KEYS = namesOf<keyof InvocationPart>({ when: 0, unless: 0, each: 0, refuse: 0, args: 0, env: 0, files: 0 });
// biome-ignore format: a list of names
const OUTPUT_KEYS = namesOf<keyof OutputMapping>({
  format: 0, rules: 0, strip: 0, textFallback: 0, errorNotice: 0, readOnlyTools: 0, lateToolEvents: 0,
  toolsOnStderr: 0, silentRecovery: 0, cumulativeUsage: 0, file: 0, watch: 0,
});
// biome-ignore format: a list of names
const RULE_KEYS = namesOf<keyof OutputRule>({
  from: 0, pattern: 0, match: 0, each: 0, where: 0, discard: 0, responding: 0, textDelta: 0, message: 0, reasoning: 0,
  toolCall: 0, toolResult: 0, usage: 0, total: 0, sessionId: 0, model: 0, answer: 0, output: 0, warning: 0,
  cutOffWhen: 0, retry: 0, error: 0, fatal: 0, end: 0,
});

/**
 * Finds the faults of a hand-written entry when the runtime is made, not in the middle of a run. A misspelt condition
 * would otherwise drop a part in silence, and that part may be what holds a permission level.
 */
export function checkEntry(entry: CatalogEntry): CatalogEntry {
  if (!isText(entry.id)) throw invalid("A catalog entry needs an id.");
  for (const problem of problemsOf(entry)) if (problem) throw entryError(entry.id, problem);
  return entry;
}

export function entryError(id: string, problem: string): Error {
  return invalid(`The catalog entry of ${id} is not valid. ${problem}`);
}

export function patternsOf({ auth, failures = [], efforts, promptEscapes, probes, output }: CatalogEntry): string[] {
  return [
    ...[...failures, ...(output?.rules ?? [])].map(({ pattern }) => pattern),
    ...Object.keys(efforts?.models ?? {}),
    ...[auth?.ownEndpoints, promptEscapes?.command?.pattern, output?.strip, output?.errorNotice],
    ...[probes?.status?.signedIn, probes?.status?.signedOut, probes?.models?.line],
  ].filter((pattern) => pattern !== undefined);
}

/** Lazy, so that each check can rely on those before it. */
function* problemsOf(entry: CatalogEntry): Generator<Problem> {
  const {
    binary,
    args,
    models,
    families,
    workspaceSettings,
    modelSelection,
    parts = {},
    output,
    failures = [],
  } = entry;
  if (!isText(binary)) yield "It needs a binary.";
  for (const [name, list] of Object.entries({ args, models, families, workspaceSettings }))
    yield listProblem(name, list, "string");

  if (modelSelection) {
    const { form } = modelSelection;
    yield choiceProblem("modelSelection.form", form ?? "", ["flag", "joined", "variable", "none"]);
    const field = form === "variable" ? "variable" : "flag";
    if (form !== "none" && !(field in modelSelection)) yield `modelSelection needs a ${field}.`;
  }
  for (const [name, part] of Object.entries(parts)) yield* partProblems(`parts.${name}`, part);
  if (output) yield* outputProblems(output);

  yield listProblem("failures", failures, "object");
  for (const { pattern, kind, scope } of failures) {
    if (!isText(pattern)) yield "Each of failures needs a pattern.";
    yield choiceProblem("kind in failures", kind ?? "", [...Object.keys(DEFAULT_SCOPES), "session_lost"]);
    yield choiceProblem("scope in failures", scope, ["request", "model", "account", "runtime"]);
  }
  for (const pattern of patternsOf(entry)) yield patternProblem(pattern);
}

function* partProblems(name: string, part: InvocationPart): Generator<Problem> {
  yield* keyProblems(name, part, PART_KEYS);
  const { when = [], unless = [], each, args } = part;
  if (!Array.isArray(when) || !Array.isArray(unless)) yield `${name}.when and unless must be lists.`;
  for (const condition of [...when, ...unless].flat())
    yield choiceProblem(`condition in ${name}`, condition, CONDITIONS);
  yield choiceProblem(`${name}.each`, each, ["image", "mcpServer"]);
  yield listProblem(`${name}.args`, args, "string");
}

function* outputProblems(output: OutputMapping): Generator<Problem> {
  yield* keyProblems("output", output, OUTPUT_KEYS);
  yield choiceProblem("output.format", output.format ?? "", ["text", "json", "jsonl"]);
  yield listProblem("output.rules", output.rules, "object");
  for (const [index, rule] of (output.rules ?? []).entries()) {
    const name = `output.rules.${index}`;
    yield* keyProblems(name, rule, RULE_KEYS);
    yield choiceProblem(`${name}.from`, rule.from, ["stderr", "file", "watch"]);
    yield choiceProblem(`${name}.end`, rule.end, ["step", "turn"]);
    for (const failure of [rule.retry, rule.error, rule.fatal]) {
      yield choiceProblem(`kind in ${name}`, failure?.kind, Object.keys(DEFAULT_SCOPES));
    }
  }
}

function keyProblems(name: string, value: unknown, known: readonly string[]): Problem[] {
  if (!isRecord(value)) return [`${name} must be an object.`];
  return Object.keys(value).map((key) => choiceProblem(`key in ${name}`, key, known));
}

function listProblem(name: string, list: unknown, of: "string" | "object"): Problem {
  const fits = (item: unknown): boolean => (of === "string" ? typeof item === "string" : isRecord(item));
  return list === undefined || (Array.isArray(list) && list.every(fits))
    ? undefined
    : `${name} must be a list of ${of}s.`;
}

function patternProblem(pattern: string): Problem {
  try {
    new RegExp(pattern, "i");
    return undefined;
  } catch (error) {
    return `${messageOf(error)}.`;
  }
}

function isText(value: unknown): boolean {
  return typeof value === "string" && value.trim() !== "";
}
