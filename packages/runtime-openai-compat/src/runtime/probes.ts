import { AgentError, type ModelInfo, type RuntimeStatus } from "@understudy/core";
import { compact, parseJson, recordOf } from "@understudy/core/internal";
import type { Connection } from "../transport/connection.ts";
import { protocolFailure, reportedFailure } from "../transport/failures.ts";
import { readDocument, readErrorBody } from "../transport/read-body.ts";
import { send } from "../transport/send.ts";
import type { WireFormat } from "../turn/wire-format.ts";
import type { Service } from "./service.ts";

/** For each request of a probe whose caller gave no signal. Unlike a model's reply, these have no reason to be slow. */
const PROBE_TIMEOUT_MS = 15_000;
const MAX_PAGES = 100;

export interface Probe {
  readonly connection: Connection;
  readonly service: Service;
  readonly format: WireFormat;
  readonly signal: AbortSignal | undefined;
}

export async function listModels(probe: Probe): Promise<Omit<ModelInfo, "runtime">[]> {
  const { connection, service, format } = probe;
  const { provider } = connection;
  const found = new Map<string, Omit<ModelInfo, "runtime">>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const document = await getJson(probe, format.modelsPath(cursor));
    if (document === undefined)
      return service.defaultModel ? [{ id: service.defaultModel, provider, source: "catalog" }] : [];
    const page = format.readModels(document);
    for (const model of page.models) found.set(model.id, compact({ ...model, provider, source: "live" }));
    if (page.cursor === undefined) return [...found.values()];
    cursor = page.cursor;
  }
  throw protocolFailure(connection, `more than ${MAX_PAGES} pages of models.`);
}

export async function checkHealth(probe: Probe): Promise<Omit<RuntimeStatus, "runtime">> {
  try {
    const { provider, local, keyCheckPath } = probe.service;
    const document = await getJson(probe, keyCheckPath ?? probe.format.modelsPath(undefined));
    // Other servers may list their models to anyone, as llama-server does, which proves nothing about the key.
    const hasCheckedKey = document !== undefined && provider !== undefined && !local;
    return hasCheckedKey ? { ok: true, signedIn: true } : { ok: true };
  } catch (error) {
    if (AgentError.is(error) && error.kind === "auth") return { ok: false, signedIn: false, message: error.message };
    throw error;
  }
}

/** `undefined` when the service is up and has no such path. */
async function getJson({ connection, service, signal: given }: Probe, path: string): Promise<unknown> {
  const signal = given ?? AbortSignal.timeout(PROBE_TIMEOUT_MS);
  try {
    const response = await send(connection, path, undefined, signal);
    if (response.statusCode >= 400) {
      const text = await readErrorBody(response);
      if (response.statusCode === 404 && service.mayLackModelList) return undefined;
      throw reportedFailure(connection, response, text);
    }
    const text = await readDocument(connection, response, signal);
    const document = parseJson(text);
    const { error, base_resp } = recordOf(document);
    if (document === undefined || error || recordOf(base_resp).status_code)
      throw reportedFailure(connection, response, text);
    return document;
  } catch (error) {
    if (given || !signal.aborted) throw error;
    const message = `${connection.id} had no answer from ${connection.base.address} in ${PROBE_TIMEOUT_MS / 1000} s.`;
    throw new AgentError({ kind: "timeout", message });
  }
}
