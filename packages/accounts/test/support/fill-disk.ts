// A process that fills the small disk that holds its store and accounts, and prints what happened: fill-disk.ts DIR
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { accountPool, rotate } from "@understudy/accounts";
import { addAccount, readAccounts } from "@understudy/accounts/file";
import { fileStore } from "@understudy/state/file";
import { keyAccount, vendor } from "./vendor.ts";

const [dir = ""] = process.argv.slice(2);
const accounts = accountPool({
  store: fileStore({ dir }),
  accounts: [keyAccount("a")],
  tenantBudgetsUsd: { capped: 5 },
});
const agent = rotate(vendor(), { accounts });
const spent = async () => (await accounts.budgetSummary())[0]?.spentUsd;
const messageOf = (error: Error) => error.message;

await addAccount(keyAccount("a"), { dir });
await agent.execute({ prompt: "hello" });
await writeFile(join(dir, "filler"), Buffer.alloc(1_000_000)).catch(messageOf);
const whileFull = {
  warnings: (await agent.execute({ prompt: "hello" })).warnings.map(({ code }) => code),
  refusal: await agent.execute({ prompt: "hello", tenant: "capped" }).catch(messageOf),
  edit: await addAccount(keyAccount("b"), { dir }).catch(messageOf),
  stored: (await readAccounts({ dir })).accounts.map(({ id }) => id),
  spentWhileFull: await spent(),
};
await rm(join(dir, "filler"));
await agent.execute({ prompt: "hello" });
process.stdout.write(JSON.stringify({ ...whileFull, spentAfter: await spent() }));
