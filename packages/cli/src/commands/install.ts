import type { InstallEvent, InstallPlan } from "@understudy/agent";
import { EXIT } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { joined, table } from "../terminal/format.ts";
import { type StatusLine, withStatusLine } from "../terminal/status-line.ts";

interface InstallFlags {
  readonly prefix?: string;
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export async function install({ operands, flags, home, signal, report }: Invocation<InstallFlags>): Promise<number> {
  const { registry } = await home();
  const { prefix, force } = flags;
  const ids = operands.flatMap((operand) => operand.split(",")).filter(Boolean);
  if (flags.dryRun) {
    const plans = ids.map((id) => registry.installPlan(id, { prefix }));
    report(plans, () => plans.map(planText).join("\n"));
    return EXIT.ok;
  }
  const manifest = await withStatusLine("installing", (line) =>
    registry.install(ids, { prefix, force, signal, onEvent: (event) => show(event, line) }),
  );
  report(manifest, () =>
    table(manifest, {
      runtime: ({ runtime }) => runtime,
      outcome: ({ outcome }) => outcome,
      version: ({ version }) => version,
      path: ({ path }) => path,
      note: ({ outcome, message }) => (outcome === "manual" ? "see the steps above" : message),
    }),
  );
  if (manifest.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return manifest.some(({ outcome }) => outcome === "manual") ? EXIT.needsSetUp : EXIT.ok;
}

function show(event: InstallEvent, line: StatusLine): void {
  if (event.type === "install-start") line.note(planText(event.plan));
  if (event.type === "install-output") line.text = event.line;
}

function planText({ runtime, manual, command, steps, terms }: InstallPlan): string {
  const head = manual ? [`${runtime}: install it yourself`, ...steps] : [`${runtime}: ${command}`];
  return joined([...head, terms && `Terms: ${terms}`], "\n  ");
}
