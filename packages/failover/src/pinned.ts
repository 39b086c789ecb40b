import { AgentError, type AgentRuntime, defineChain, type Target } from "@understudy/core";
import { claimModel, isOfFamily, mapRequests } from "@understudy/core/internal";

/** Which runtimes and models may answer. Every field that is given must match. */
export interface Pin {
  /** A runtime's id, such as `codex`. */
  readonly runtime?: string | undefined;
  /** The start of a model id, such as `claude` or `gpt-`. */
  readonly family?: string | undefined;
  /** Exactly this model. It replaces the request's. */
  readonly model?: string | undefined;
}

/**
 * `runtime`, with no substitution outside the pin: for a judge, where it matters who answers. Other accounts are still
 * tried. A run throws `exhausted` when nobody inside the pin can answer.
 */
export function pinned(runtime: AgentRuntime, pin: Pin): AgentRuntime {
  const { id } = runtime;
  const description = [pin.runtime, pin.family, pin.model].filter(Boolean).join(", ");
  if (!description)
    throw new AgentError({
      kind: "invalid_request",
      message: "A pin needs a runtime, a family or a model.",
      runtime: id,
    });
  const members = [{ runtime }];
  const chain = defineChain({
    id,
    members: () => members,
    exclude: (target) => (isInside(pin, target) ? undefined : `This call is pinned to ${description}.`),
  });
  return pin.model ? mapRequests(chain, (request) => ({ ...request, model: pin.model })) : chain;
}

function isInside({ runtime, family, model }: Pin, target: Target): boolean {
  if (runtime && runtime !== target.runtime) return false;
  if (model && target.model !== model && target.model !== claimModel(target, model)) return false;
  return !family || isInFamily(family.toLowerCase(), target);
}

function isInFamily(family: string, { model, families }: Target): boolean {
  if (model !== undefined && isOfFamily(model, [family])) return true;
  // A vendor's own default, or an alias such as `opus`, is of that vendor's family.
  return families.some((own) => own.startsWith(family)) && (model === undefined || isOfFamily(model, families));
}
