/** Where an API lives. */
export interface BaseUrl {
  readonly origin: string;
  /** Empty, or with a leading slash and no trailing one. */
  readonly path: string;
  /** Kept on every request, as Azure's `api-version` must be. It may hold a key, so it is never shown. */
  readonly query: string;
  /** Safe to show. */
  readonly address: string;
  readonly isLoopback: boolean;
}

/** Reads a base URL as people paste it, or says what is wrong with it. `suffix` matches what they leave on its end. */
export function parseBaseUrl(text: string, suffix: RegExp): BaseUrl | string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    return "it must be a URL that starts with http:// or https://";
  if (url.username || url.password) return "it holds a user name or password; pass those in headers";
  const segments = url.pathname.split("/").filter(Boolean);
  const path = segments
    .map((segment) => `/${segment}`)
    .join("")
    .replace(suffix, "");
  return {
    origin: url.origin,
    path,
    query: url.search.slice(1),
    address: url.origin + path,
    isLoopback: /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\]|0\.0\.0\.0)$/.test(url.hostname),
  };
}

/** The request target for `path`, which may have a query of its own. */
export function pathUnder(base: BaseUrl, path: string): string {
  return base.query ? `${base.path}${path}${path.includes("?") ? "&" : "?"}${base.query}` : base.path + path;
}
