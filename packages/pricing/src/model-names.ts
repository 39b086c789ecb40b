import { findProvider } from "@understudy/core/provider-env";

/** What may follow a model's name without making it another model: a date, a revision or a release stage. */
const RELEASE_SUFFIX = /^(?:[-@](?:\d{2,8}|latest|preview|exp))*$/;
export const MAX_NAME_LENGTH = 256;

export function isReleaseOf(name: string, stem: string): boolean {
  return name.startsWith(stem) && RELEASE_SUFFIX.test(name.slice(stem.length));
}

export function providerIdOf(provider: string): string {
  return findProvider(provider)?.id ?? provider.trim().toLowerCase();
}

/** A slash is part of some providers' ids (OpenRouter's), and elsewhere a qualifier. */
export function readingsOf(
  model: string,
  provider: string | undefined,
): [name: string, provider: string | undefined][] {
  const name = model.trim().toLowerCase();
  const given = provider === undefined ? undefined : providerIdOf(provider);
  const slash = name.indexOf("/");
  if (slash < 0) return [[name, given]];
  const qualified: [string, string] = [name.slice(slash + 1), providerIdOf(name.slice(0, slash))];
  if (given === undefined) return [qualified];
  return given === qualified[1] ? [[name, given], qualified] : [[name, given]];
}
