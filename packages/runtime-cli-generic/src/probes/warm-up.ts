import { existsSync, statSync } from "node:fs";
import { inHome } from "@understudy/process/internal";
import { resolveForCli } from "../account/home.ts";
import { type ProbeTarget, runProbe } from "../account/run-probe.ts";
import type { Cli } from "../driver/driver.ts";

const warmed = new Set<string>();

/** Lets a CLI unpack itself outside the sandbox. Inside, its cache stays read-only, since it holds code that runs later. */
export async function warmUp(cli: Cli, target: ProbeTarget): Promise<void> {
  const probe = cli.entry.probes?.warmUp;
  if (!probe || (probe.onlyWithLogin && !target.signIn.usesLogin)) return;
  const home = resolveForCli("~", cli.options);
  const onDisk = (path: string): string => inHome(path, home, { ...process.env, ...cli.options.env });
  if (probe.leaves?.map(onDisk).every(existsSync)) return;
  const { path } = target.binary;
  const key = JSON.stringify([path, statSync(path).ctimeMs, (probe.unpacks ?? probe.leaves)?.map(onDisk) ?? home]);
  if (!warmed.has(key) && (await runProbe(cli, probe, target))?.code === 0) warmed.add(key);
}
