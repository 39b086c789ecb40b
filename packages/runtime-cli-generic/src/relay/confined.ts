import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Confine } from "@understudy/core";
import { parseHost } from "@understudy/core/internal";
import { openEnclosure, type SandboxPolicy } from "@understudy/process/internal";
import { openHostProxy } from "@understudy/relay/internal";
import { expandHome } from "../account/home.ts";
import type { CliSetup, CliTurn } from "../flow/driver.ts";

/** They name places that the agent cannot see. */
const HOST_ONLY = /^(?:XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$/;
const PROXY_SETTING = /^(?:https?|all|no)_proxy$/i;
const CERTIFICATES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"];
/** Without capabilities, nothing inside can listen below this. */
const LOWEST_PORT = 1024;

export interface Launch {
  readonly env: Readonly<Record<string, string>>;
  readonly policy: SandboxPolicy;
}

export interface Confining extends Pick<CliTurn, "warn" | "defer"> {
  readonly setup: CliSetup;
  /** The programs that are started by their own path. */
  readonly programs: readonly string[];
  /** The user's own folder for this CLI. */
  readonly realHome: string | undefined;
}

/** Narrows a sandboxed launch to what `confine` allows. */
export async function confined({ reads = [], hosts = [] }: Confine, launch: Launch, scope: Confining): Promise<Launch> {
  const { setup, programs, warn, defer } = scope;
  const { cwd, access, relay, mcpServers } = setup;
  const rules = hosts.flatMap((host) => parseHost(host) ?? []);
  const proxy = await openHostProxy({ hosts: rules, onRefused: (message) => relay?.hostRefused(message) });
  defer(proxy.close);

  const env = confinedEnvironment(launch.env, `http://127.0.0.1:${proxy.port}`);
  const listed = reads.map((path) => resolve(/^~(?:\/|$)/.test(path) ? homedir() + path.slice(1) : path));
  for (const path of listed)
    if (!existsSync(path)) warn("read_not_found", `confine.reads names ${path}, which does not exist.`);
  const bridges = Object.values(mcpServers).flatMap((server) =>
    "url" in server ? Number(new URL(server.url).port) : [],
  );
  // Programs leave the proxy out for loopback, so a server on the host is reached directly.
  const local = rules.flatMap(({ host, port = 0 }) => (host === "127.0.0.1" && port >= LOWEST_PORT ? port : []));
  const enclosure = await openEnclosure({
    ...{ cwd, env, programs },
    reads: [...listed, ...ownFiles(scope), ...CERTIFICATES.flatMap((name) => (env[name] ? resolve(env[name]) : []))],
    ports: [...(relay ? [relay.port] : []), proxy.port, ...bridges, ...local],
  });
  defer(enclosure.close);

  // Git runs what its settings and hooks name, and the host is about to run Git here.
  const git = join(cwd, ".git");
  const guardsGit =
    access.permission !== "full-access" && lstatSync(git, { throwIfNoEntry: false })?.isSymbolicLink() === false;
  const canWrite = access.permission !== "read-only";
  const policy = {
    ...launch.policy,
    enclosure,
    writable: [setup.tmp, ...(canWrite ? [cwd] : [])],
    readOnly: [...(launch.policy.readOnly ?? []), ...(guardsGit ? [git] : [])],
  };
  return { env, policy };
}

/** The host's proxy settings may hold a password. Ours goes through that proxy in the agent's place. */
function confinedEnvironment(env: Launch["env"], proxy: string): Record<string, string> {
  const kept = Object.entries(env).filter(
    ([name, value]) => !PROXY_SETTING.test(name) && !(HOST_ONLY.test(name) && value === process.env[name]),
  );
  const settings = Object.entries({ http_proxy: proxy, https_proxy: proxy, no_proxy: "127.0.0.1,localhost,::1" });
  return Object.fromEntries([...kept, ...settings, ...settings.map(([name, value]) => [name.toUpperCase(), value])]);
}

/** The code that a CLI keeps in the user's home. */
function ownFiles({ setup: { entry, options }, realHome }: Confining): string[] {
  const shared = realHome === undefined ? [] : (entry.home?.shared ?? []).map((name) => join(realHome, name));
  return [...shared, ...(entry.probes?.warmUp?.unpacks ?? []).map((path) => expandHome(path, options))];
}
