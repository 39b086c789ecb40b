import { join } from "node:path";
import type { Registry, RuntimeReport } from "@understudy/agent";
import type { AgentRuntime } from "@understudy/core";
import { messageOf } from "@understudy/core/internal";
import { createRunFolder } from "@understudy/process/internal";
import type { ConformanceSetup } from "@understudy/testing";
import type { Finding } from "./finding.ts";

/** Runs the quick conformance checks on both paths of an installed CLI, with a scratch home, a made-up key and a local model. */
export async function verifyRuntime(
  registry: Registry,
  { runtime: subject, version, verified }: Pick<RuntimeReport, "runtime" | "version" | "verified">,
  signal: AbortSignal,
  onCheck: (name: string) => void,
): Promise<Finding[]> {
  const entry = registry.entries.find(({ id }) => id === subject);
  // Without proof that it goes to the given address, a check could spend the user's own tokens.
  if (!entry?.verified || !entry.features?.baseUrl) {
    return [{ subject, level: "warning", message: "Not verified: it is not known to work with a local model." }];
  }

  const [target] = await registry.runtime(subject).describe();
  const hasConfigDir = entry.home?.variable !== undefined;
  function create({ baseUrl, apiKey, home }: ConformanceSetup): AgentRuntime {
    // A worker gives the CLI a scratch home of its own.
    if (target?.machine) return registry.runtime(subject, { baseUrl, apiKey });
    const configDir = hasConfigDir ? join(home, "config") : undefined;
    const env = { HOME: home, USERPROFILE: home, XDG_CACHE_HOME: cache.path };
    return registry.runtime(subject, { baseUrl, apiKey, configDir, env });
  }

  const { runtimeConformance } = await import("@understudy/testing");
  const advice =
    version === verified
      ? ""
      : ` This is ${version ?? "an unknown version"}, and ${verified} was verified: install that, or mend its entry with AGENT_HARNESS_CONFIG.`;
  const findings: Finding[] = [];
  const liveChecks = target?.supports.approvals ? runtimeConformance(create, { quick: true, live: true, signal }) : [];
  const checks = [
    ...runtimeConformance(create, { quick: true, signal }),
    ...liveChecks.map(({ name, run }) => ({ name: `live: ${name}`, run })),
  ];
  // The checks share one cache, since Copilot unpacks 235 MB into each new one.
  const cache = await createRunFolder();
  try {
    for (const { name: check, run } of checks) {
      onCheck(check);
      findings.push(
        await run().then(
          (remark): Finding => ({ subject, check, level: remark ? "warning" : "ok", message: remark }),
          (error: unknown): Finding => ({ subject, check, level: "failed", message: messageOf(error) + advice }),
        ),
      );
      signal.throwIfAborted();
    }
  } finally {
    await cache.remove();
  }
  return findings;
}
