import { AgentError } from "@understudy/core";
import { listModels, type Probe } from "./probes.ts";

const MAX_NAMED = 10;
/** Ollama lists these too. The first kind cannot chat, and the second would send the prompt off this machine. */
const NOT_A_DEFAULT = /embed|[:-]cloud$/i;

/** The model for a request that names none, on a server that needs one. Among several, the choice is the caller's. */
export async function onlyModel(probe: Probe): Promise<string | undefined> {
  const listed = (await listModels(probe)).map(({ id }) => id);
  const [only, another] = listed.filter((id) => !NOT_A_DEFAULT.test(id));
  if (listed.length === 0 || (only !== undefined && another === undefined)) return only;
  const message = `${probe.connection.id} has no default model, so name one. It has ${listed.slice(0, MAX_NAMED).join(", ")}.`;
  throw new AgentError({ kind: "model_not_found", scope: "request", message });
}
