// The compiler is the test: `npm run typecheck` fails when a line marked as an error compiles.
import { type Account, accountPool, rotate } from "@understudy/accounts";
import type { ChainMember, Home, Registry, RuntimeName } from "@understudy/agent";
import { genericCli } from "@understudy/runtime-cli-generic";

declare const fromOutside: string;
declare const stored: Account[];
declare const home: Home;
declare const registry: Registry;
declare const name: RuntimeName;
declare const members: ChainMember[];
const key = { id: "work", apiKey: "dummy" };

const qwen = genericCli("qwen");
genericCli("Qwen-Code");
genericCli(fromOutside);
genericCli({ id: "mine", binary: "mine", args: ["{{prompt}}"] });
// @ts-expect-error A misspelt id.
genericCli("qwne");

const pool = accountPool({ accounts: [key, { ...key, provider: "openai" }, { ...key, provider: "Google" }] });
accountPool({ accounts: [...stored, { ...key, provider: fromOutside }] });
rotate(qwen, { accounts: [{ ...key, provider: "qwen" }] });
const good = { ...key, provider: "xai" } as const;
// @ts-expect-error A misspelt provider beside a good one.
accountPool({ accounts: [good, { ...key, provider: "opnai" }] });
// @ts-expect-error A misspelt provider.
pool.add({ ...key, provider: "opnai" });
// @ts-expect-error A misspelt provider.
rotate(qwen, { accounts: [{ ...key, provider: "qwne" }] });
// @ts-expect-error A misspelt provider.
void home.addAccount({ ...key, provider: "opnai" });

void registry.chain();
void registry.chain(members);
void registry.chain(["claude", "Codex", "groq", "agy", "mine", fromOutside, name, { id: "grok", effort: "high" }]);
void registry.install(["kimi", "kiro"]);
registry.runtime("code" as string);
// @ts-expect-error Two letters are swapped.
void registry.chain(["codex", "cluade"]);
// @ts-expect-error The same, with settings.
void registry.chain(["codex", { id: "Cluade", effort: "high" }]);
// @ts-expect-error The last letter is missing.
registry.runtime("claud");
// @ts-expect-error A letter in the middle is missing.
void registry.install(["gemni"]);
