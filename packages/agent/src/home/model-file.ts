import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writePrivate } from "@understudy/accounts/internal";
import { AgentError, type ModelTable, type Warning } from "@understudy/core";
import { invalid, isRecord, messageOf } from "@understudy/core/internal";
import { isPrice } from "./prices.ts";

const SOURCE = "https://models.dev/api.json";
const VERSION = 1;
const TIMEOUT_MS = 60_000;
const MAX_BYTES = 64 * 1024 * 1024;

export interface UpdateModelsOptions {
  /** A mirror of the `api.json` of models.dev. Default: `UNDERSTUDY_MODELS_URL`, else models.dev itself. */
  readonly url?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface ModelsUpdate {
  /** The file that was written. */
  readonly path: string;
  /** How many models it holds. */
  readonly models: number;
}

/** The table that the last update left in the home. One that cannot be read is reported, and the bundled one serves. */
export function readModelFile(dir: string, warn: (warning: Warning) => void): ModelTable | undefined {
  const path = pathIn(dir);
  if (!existsSync(path)) return undefined;
  try {
    const { version, providers } = JSON.parse(readFileSync(path, "utf8"));
    if (version !== VERSION) throw new Error(`Its version is not ${VERSION}.`);
    if (!isTable(providers)) throw new Error("It is not a table of models.");
    return providers;
  } catch (error) {
    const message = `${path} is ignored. Run \`understudy models --update\`, or delete it. ${messageOf(error)}`;
    warn({ code: "models_ignored", message });
    return undefined;
  }
}

/** Replaces the file whole, and only with a table that has models. */
export async function updateModelFile(
  dir: string,
  { url = process.env.UNDERSTUDY_MODELS_URL?.trim() || SOURCE, signal }: UpdateModelsOptions,
): Promise<ModelsUpdate & { readonly table: ModelTable }> {
  const source = URL.canParse(url) ? new URL(url) : undefined;
  if (!source || !/^https?:$/.test(source.protocol) || source.username || source.password) {
    throw invalid("The address of the model data must start with http:// or https://, and hold no password.");
  }
  const { tableFromModelsDev } = await import("@understudy/pricing");
  try {
    const table = tableFromModelsDev(await download(source, signal));
    const models = Object.values(table).flat().length;
    if (models === 0) throw new Error("Its answer lists no model.");
    const path = pathIn(dir);
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    await writePrivate(path, JSON.stringify({ version: VERSION, updatedAt: Date.now(), providers: table }));
    return { path, models, table };
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = messageOf((cause instanceof Error && cause.cause) || cause);
    const message = `The models were not updated from ${source.origin}, and stay as they were. ${reason}`;
    throw new AgentError({ kind: "unavailable", message, cause });
  }
}

async function download(source: URL, signal: AbortSignal | undefined): Promise<unknown> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(source, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`It answered with status ${response.status}.`);
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error("Its answer is larger than 64 MiB.");
    chunks.push(chunk);
  }
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
}

function pathIn(dir: string): string {
  return join(dir, "models.json");
}

function isTable(value: unknown): value is ModelTable {
  const isModel = (model: unknown): boolean =>
    isRecord(model) && typeof model.id === "string" && (model.price === undefined || isPrice(model.price));
  return isRecord(value) && Object.values(value).every((models) => Array.isArray(models) && models.every(isModel));
}
