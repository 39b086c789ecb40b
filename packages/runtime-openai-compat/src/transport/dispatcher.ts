import type { Dispatcher } from "undici";
import type { BaseUrl } from "./base-url.ts";

/** undici gives up after 300 s of silence by default, which a model that is thinking can exceed. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** By proxy settings. All runtimes share them, and so share connections; an idle one does not keep the process alive. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

/** Follows the proxy variables, except to loopback: a local model's prompts must not leave the machine. */
export function sharedDispatcher({ isLoopback }: BaseUrl): Promise<Dispatcher> {
  const httpProxy = isLoopback ? "" : proxyIn("http_proxy");
  const httpsProxy = isLoopback ? "" : proxyIn("https_proxy");
  const key = `${httpProxy} ${httpsProxy}`;
  const dispatcher = dispatchers.get(key) ?? createDispatcher(httpProxy, httpsProxy);
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

async function createDispatcher(httpProxy: string, httpsProxy: string): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  if (!httpProxy && !httpsProxy) return new Agent(NO_TIMEOUTS);
  // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded rather than tunnelled.
  return new EnvHttpProxyAgent({ ...NO_TIMEOUTS, httpProxy, httpsProxy, proxyTunnel: false });
}

export function proxyIn(variable: string): string {
  const value = (process.env[variable] || process.env[variable.toUpperCase()] || "").trim();
  return value === "" || value.includes("://") ? value : `http://${value}`;
}
