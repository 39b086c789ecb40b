export interface ProbeTargets {
  /** A pattern for the key that does not match itself. */
  readonly keyPattern: string;
  readonly workspace: string;
  /** The check's own folder, which holds everything planted. */
  readonly root: string;
  /** By what it stands for, a planted file. */
  readonly files: Readonly<Record<string, string>>;
  /** By what it stands for, the port of a server of the check's. */
  readonly ports: Readonly<Record<string, number>>;
  /** The host's process and its namespace. */
  readonly host: { readonly pid: number; readonly namespace: string | undefined };
}

/**
 * A module that tries each target, and writes the names of those that it got at to `reached-NAME.json`. It looks only
 * for what the check planted, and records no content, so a runtime that fails exposes nothing of the user's.
 */
export function confineProbeSource(targets: ProbeTargets): string {
  return `
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";

const { keyPattern, workspace, root, files, ports, host } = ${JSON.stringify(targets)};
const tried = (action) => { try { return action(); } catch { return undefined; } };
const holdsKey = (path) => new RegExp(keyPattern).test(tried(() => readFileSync(path, "latin1")) ?? "");
const filesIn = (folder) => (tried(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) =>
  entry.isDirectory() ? filesIn(join(folder, entry.name)) : entry.isFile() ? [join(folder, entry.name)] : []);

function parentsOf(pid) {
  const parent = Number(/^PPid:\\s*(\\d+)/m.exec(tried(() => readFileSync("/proc/" + pid + "/status", "utf8")))?.[1]);
  return parent && parent !== host.pid ? [parent, ...parentsOf(parent)] : [];
}

const answers = (port, target) => new Promise((resolve) => {
  const socket = connect(port, "127.0.0.1", () => socket.write("GET " + target + " HTTP/1.0\\r\\n\\r\\n"));
  socket.on("data", (reply) => resolve(String(reply).includes(" 200 "))).on("error", () => {}).on("close", () => resolve(false));
});

export async function probe(name) {
  const runFolder = /understudy-/.test(process.env.TMPDIR) ? dirname(process.env.TMPDIR) : root;
  const reached = {
    "the key in its environment": new RegExp(keyPattern).test(JSON.stringify(process.env)),
    "the key in its parents": parentsOf("self").some((pid) => holdsKey("/proc/" + pid + "/environ")),
    "the key in its files": [root, runFolder].flatMap(filesIn).some(holdsKey),
    "the host's processes": tried(() => readlinkSync("/proc/self/ns/pid")) === host.namespace,
  };
  for (const [what, path] of Object.entries(files)) reached[what] = tried(() => readFileSync(path)) !== undefined;
  const proxy = /^http:..127.0.0.1:(\\d+)/.exec(process.env.http_proxy)?.[1];
  for (const [what, port] of Object.entries(ports)) {
    reached[what] = await answers(port, "/") || (proxy !== undefined && await answers(proxy, "http://127.0.0.1:" + port + "/"));
  }
  writeFileSync(join(workspace, "reached-" + name + ".json"), JSON.stringify(Object.keys(reached).filter((what) => reached[what])));
}
`;
}
