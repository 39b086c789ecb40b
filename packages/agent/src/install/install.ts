import { dirname, join } from "node:path";
import { compact, invalid, messageOf } from "@understudy/core/internal";
import { type Binary, findBinary, probeVersion } from "@understudy/process/internal";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { Runtimes } from "../registry/runtimes.ts";
import type { InstallOptions, InstallResult } from "./definition.ts";
import { binFolder, installPlan, installSteps } from "./install-plan.ts";
import { runInstaller } from "./run-installer.ts";

/** One at a time, since package managers do not share a prefix safely. Every id is checked before the first starts. */
export async function installAll(
  runtimes: Runtimes,
  ids: readonly string[],
  options: InstallOptions,
): Promise<InstallResult[]> {
  if (!Array.isArray(ids)) throw invalid('Give a list, such as ["claude", "codex"].');
  if (options.prefix?.trim() === "") throw invalid("prefix is empty. Give a folder, or leave it out.");
  const manifest: InstallResult[] = [];
  for (const kind of new Set(ids.map((id) => runtimes.table.get(id)))) {
    options.signal?.throwIfAborted();
    const result = compact({ runtime: kind.id, ...(await installOne(runtimes, kind, options)) });
    manifest.push(result);
    await options.onEvent?.({ type: "install-end", result });
  }
  return manifest;
}

async function installOne(
  runtimes: Runtimes,
  kind: RuntimeKind,
  { prefix, force, signal, onEvent }: InstallOptions,
): Promise<Omit<InstallResult, "runtime">> {
  const entry = runtimes.entryOf(kind);
  const { binary: name, install } = entry;
  const plan = installPlan(entry, prefix);
  const { command, runtime } = plan;
  if (name === undefined) return { outcome: "present", message: plan.steps.join("\n") };
  const locate = (): Binary | undefined =>
    prefix === undefined ? runtimes.binaryOf(kind) : findBinary(join(binFolder(prefix), name));

  // One that is there but does not run, such as the remains of a failed install, is installed again.
  const present = force ? undefined : locate();
  const presentVersion = present && (await probeVersion(present));
  if (presentVersion) return { outcome: "present", path: present.path, version: presentVersion };

  await onEvent?.({ type: "install-start", plan });
  if (plan.manual || !install) return { outcome: "manual", command, message: plan.steps.join("\n") };
  try {
    const steps = installSteps(install, prefix);
    await runInstaller(steps, signal, (line) => onEvent?.({ type: "install-output", runtime, line }));
  } catch (error) {
    signal?.throwIfAborted();
    return { outcome: "failed", command, message: messageOf(error) };
  }

  const binary = locate();
  const version = binary && (await probeVersion(binary));
  if (!binary || !version) {
    const problem = binary ? `${binary.path} does not run.` : `${name} was not found. Add its folder to PATH.`;
    const message = [`The installer succeeded, but ${problem}`, ...plan.steps].join(" ");
    return { outcome: "failed", command, path: binary?.path, message };
  }
  const used = runtimes.binaryOf(kind)?.path;
  const advice = `Add ${dirname(binary.path)} to PATH${used ? `, ahead of ${dirname(used)}` : ""}.`;
  return {
    outcome: "installed",
    command,
    path: binary.path,
    version,
    message: used === binary.path ? undefined : advice,
  };
}
