import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compare, inFreshProcess, measure } from "./lib/index.mjs";

/** Room for noise and a larger heap. Anything linear would show as 10x or more. */
const FLAT = 1.3;

/** A pool whose every call reserves from two budgets and settles, on a runtime that costs next to nothing itself. */
async function pooled({ accounts = 10, strategy, dir }) {
  const { accountPool, rotate } = await import("@understudy/accounts");
  const { defineRuntime, memoryStore } = await import("@understudy/core");
  const { fileStore } = await import("@understudy/state/file");
  const pool = accountPool({
    strategy,
    store: dir === undefined ? memoryStore() : fileStore({ dir }),
    accounts: Array.from({ length: accounts }, (_, index) => ({
      id: `a${index}`,
      apiKey: `bench-key-${index}`,
      monthlyBudgetUsd: 1e6,
    })),
    tenantBudgetsUsd: () => 1e6,
  });
  const runtime = defineRuntime({
    id: "instant",
    model: "claude-haiku-4-5",
    describe: ({ credentials }) => ({ provider: "anthropic", credential: credentials?.anthropic }),
    async *run() {
      yield { type: "usage", usage: { inputTokens: 100, outputTokens: 20 }, costUsd: 0.001 };
      return { text: "ok" };
    },
  });
  const agent = rotate(runtime, { accounts: pool });
  return { pool, call: (tenant) => agent.execute({ prompt: "hello", tenant }) };
}

async function perCall(calls, batch) {
  await batch();
  globalThis.gc();
  return { cpuUs: ((await measure(batch)).cpuMs * 1000) / calls };
}

/** Makes a ledger of `entries` entries, each from a real call by a tenant of its own. */
async function fill({ pool, call }, entries) {
  for (let start = 0; start < entries; start += 250) {
    await Promise.all(Array.from({ length: 250 }, (_, index) => call(`tenant-${start + index}`)));
  }
  const found = (await pool.ledger()).length;
  if (found !== entries) throw new Error(`The ledger has ${found} entries, not ${entries}.`);
}

export async function inTurn({ calls, entries = 0, ...options }) {
  const subject = await pooled(options);
  if (entries > 0) await fill(subject, entries);
  return perCall(calls, async () => {
    for (let index = 0; index < calls; index++) await subject.call("measured");
  });
}

export async function atOnce(width) {
  const { call } = await pooled({});
  return perCall(10_000, async () => {
    for (let done = 0; done < 10_000; done += width)
      await Promise.all(Array.from({ length: width }, () => call("measured")));
  });
}

async function growth(name, against, exportName, [small, large]) {
  const run = (argument) => () => inFreshProcess(import.meta.url, exportName, [argument]);
  const result = await compare({ small: run(small), large: run(large) }, { rounds: 3 });
  return {
    name,
    against,
    value: result.large.cpuUs,
    baseline: result.small.cpuUs,
    unit: "µs CPU a call",
    atMost: FLAT,
  };
}

async function fileLedger() {
  const root = await mkdtemp(join(tmpdir(), "understudy-bench-"));
  try {
    const sizes = [1000, 10_000].map((entries) => ({ entries, dir: join(root, String(entries)) }));
    for (const { entries, dir } of sizes) await fill(await pooled({ dir }), entries);
    return await growth(
      "Ledger of 10,000 entries, file store",
      "1,000",
      "inTurn",
      sizes.map(({ dir }) => ({ dir, calls: 200 })),
    );
  } finally {
    await rm(root, { recursive: true });
  }
}

export default async function () {
  const ledgers = [10_000, 100_000].map((entries) => ({ entries, calls: 5000 }));
  const rows = [
    await growth("Ledger of 100,000 entries, memory store", "10,000", "inTurn", ledgers),
    await fileLedger(),
  ];
  for (const strategy of ["priority", "round-robin", "least-cost"]) {
    const pools = [10, 1000].map((accounts) => ({ accounts, strategy, calls: 5000 }));
    rows.push(await growth(`1,000 accounts, ${strategy}`, "10", "inTurn", pools));
  }
  return [...rows, await growth("1,000 calls at once on one budget", "100", "atOnce", [100, 1000])];
}
