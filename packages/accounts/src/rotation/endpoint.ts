import type { Target } from "@understudy/core";
import type { AccountInfo } from "../pool/account.ts";

/** An account with its own base URL is for that endpoint alone. */
export function servesEndpoint({ baseUrl }: AccountInfo, { endpoint }: Target): boolean {
  return baseUrl === undefined || isSameEndpoint(baseUrl, endpoint);
}

export function isSameEndpoint(first: string, second: string): boolean {
  return URL.canParse(first) && URL.canParse(second) && placeOf(first) === placeOf(second);
}

function placeOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
}
