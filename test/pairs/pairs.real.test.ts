import { execFile } from "node:child_process";
import { mkdtempSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { SCRATCH_PARENT } from "../../scripts/real/environment.mjs";
import { cache } from "../../scripts/real/paths.mjs";
import { binaryOf, CLIS } from "../real/harness.ts";
import { IS_WHOLE_MATRIX, QUICK_CLIS } from "../real/matrix.ts";
import { PAIRS, type Plan, planFrom } from "./plan.ts";

const SEEDS = Number(process.env.UNDERSTUDY_TEST_SEEDS ?? (IS_WHOLE_MATRIX ? 180 : 36));
const DISK_BYTES = 96 * 2 ** 20;
const NOTHING = { unanswered: [], files: [], spend: [], privacy: [] };

// A run with an id waits for its killed host's lease to lapse, and others can use that time.
vi.setConfig({ maxConcurrency: 2 });

async function play(plan: Plan) {
  const root = mkdtempSync(join(SCRATCH_PARENT, "understudy-test-"));
  const disk = ["--dev-bind", "/", "/", "--size", String(DISK_BYTES), "--tmpfs", root, "--die-with-parent"];
  // Node 24 runs TypeScript as it is.
  const night = [binaryOf("node"), "--no-warnings", join(import.meta.dirname, "night.ts"), JSON.stringify(plan), root];
  const env = { ...process.env, NODE_COMPILE_CACHE: join(cache, "compiled") };
  try {
    const { stdout } = await promisify(execFile)("bwrap", [...disk, ...night], { env, timeout: 170_000 });
    return JSON.parse(stdout);
  } finally {
    rmdirSync(root);
  }
}

function named(plan: Plan): [string, Plan] {
  return [`seed ${plan.seed} on ${plan.agents[0]}: ${plan.features.join(" and ")}, with ${plan.fault}`, plan];
}

describe("a planted bug", () => {
  const plan = { ...planFrom(0), features: ["approve", "standby"], fault: "limit" } as const;
  test.each([
    ["discards drafts", "files", /north lost draft\.md/],
    ["forgets a charge", "spend", /south was billed \$0\.\d+, and \$0 is recorded/],
    ["mixes tenants", "privacy", /The model of stranger saw said-opening-task/],
  ] as const)("a host that %s is caught by the judge of %s, and by no other", async (bug, judge, finding) => {
    const expected = { ...NOTHING, [judge]: expect.arrayContaining([expect.stringMatching(finding)]) };
    expect(await play({ ...plan, bug })).toEqual(expected);
  });
});

// These follow the real CLIs' seeds, so that each pair meets another fault.
const scripted = Array.from({ length: SEEDS }, (_, index) => planFrom(PAIRS.length + index));
const real = PAIRS.map((_, seed) => {
  const clis = IS_WHOLE_MATRIX || seed < CLIS.length ? CLIS : QUICK_CLIS;
  const cli = clis[seed % clis.length];
  return planFrom(seed, [cli, cli === "codex" ? "claude" : "codex"]);
});

test.concurrent.for([...scripted, ...real].map(named))("%s", async ([, plan], { expect }) => {
  const findings = await play(plan);
  expect(findings, Object.values(findings).flat().join("\n")).toEqual(NOTHING);
});
