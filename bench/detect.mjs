// What detection adds to the probes that it has to run, on the eight real CLIs. The probes compete for the cores, so the
// slowest is timed while all of them run, started by nothing but `spawn`.
import { spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { PINNED_CLIS } from "../scripts/real/paths.mjs";
import { compare, inFreshProcess, measure } from "./lib/index.mjs";

export const needs = "clis";

const TIMEOUT_MS = 60_000;
/** With a stored login, detection also asks the CLI whether it holds. */
const LOGINS = {
  claude: [".claude/.credentials.json", { claudeAiOauth: { accessToken: "dummy", scopes: ["user:inference"] } }],
  codex: [".codex/auth.json", { OPENAI_API_KEY: "dummy-key-for-codex" }],
};

export async function bareProbes() {
  const { CATALOG } = await import("@understudy/core/catalog");
  const commands = [
    ...Object.keys(PINNED_CLIS).map((cli) => [cli, ["--version"]]),
    ...Object.keys(LOGINS).map((cli) => [cli, CATALOG[cli].probes.status.args]),
  ];
  async function run([cli, args]) {
    const [code] = await once(spawn(cli, args, { stdio: "ignore", detached: true }), "exit");
    if (code !== 0) throw new Error(`${cli} ${args.join(" ")} ended with ${code}.`);
  }
  return measure(() => Promise.all(commands.map(run)));
}

/** One detection in a new process, on a store that an earlier process may have filled. */
export async function detection(refresh) {
  const { createRegistry } = await import("@understudy/agent");
  const { fileStore } = await import("@understudy/state/file");
  let processes = 0;
  subscribe("child_process", () => processes++);
  const store = fileStore({ dir: join(homedir(), "state") });
  let reports;
  const cost = await measure(async () => {
    reports = await createRegistry({ store }).detect({ refresh, timeoutMs: TIMEOUT_MS });
  });
  // A quick detection that found nothing is no result.
  for (const [cli, { version }] of Object.entries(PINNED_CLIS)) {
    const report = reports.find(({ runtime }) => runtime === cli);
    if (report.version !== version || (cli in LOGINS && !report.signedIn)) {
      throw new Error(`${cli} was misreported: ${JSON.stringify(report)}`);
    }
  }
  if (refresh && processes === 0) throw new Error("The processes of a cold detection were not counted.");
  return { ...cost, processes };
}

export default async function () {
  for (const [file, login] of Object.values(LOGINS)) {
    mkdirSync(join(homedir(), file, ".."), { recursive: true });
    writeFileSync(join(homedir(), file), JSON.stringify(login));
  }
  const fresh =
    (name, ...args) =>
    () =>
      inFreshProcess(import.meta.url, name, args);
  // The warm-up round lets the CLIs that unpack themselves do so.
  const { bare, cold } = await compare({ bare: fresh("bareProbes"), cold: fresh("detection", true) }, { warmups: 1 });
  const { warm } = await compare({ warm: fresh("detection", false) });
  const allCpuMs = ({ cpuMs, childCpuMs }) => cpuMs + childCpuMs;
  return [
    {
      name: "Detecting eight CLIs",
      value: cold.wallMs,
      baseline: bare.wallMs,
      against: "its slowest probe",
      atMost: 1.2,
    },
    {
      name: "Detecting eight CLIs: CPU",
      value: allCpuMs(cold),
      baseline: allCpuMs(bare),
      against: "its probes",
      atMost: 1.2,
    },
    {
      name: "Detecting with a warm cache",
      value: warm.processes,
      unit: "processes",
      atMost: 0,
      note: `${Math.round(warm.wallMs)} ms`,
    },
  ];
}
