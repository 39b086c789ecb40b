import type { AccountPool } from "@understudy/accounts";
import { accountObstacles } from "@understudy/accounts/internal";
import type { Chain, Target, TargetHealth } from "@understudy/core";
import { messageOf } from "@understudy/core/internal";

export interface Cooling {
  readonly health: TargetHealth[];
  readonly isDown: boolean;
  readonly until?: number | undefined;
  readonly message?: string | undefined;
}

/** A runtime is down once each of its usable credentials is spent, expired, or cooling or blocked for its own model. */
export async function coolingOf(runtime: Chain, targets: readonly Target[], accounts: AccountPool): Promise<Cooling> {
  let all: TargetHealth[];
  try {
    all = await runtime.health();
  } catch (error) {
    return { health: [], isDown: false, message: `Its cooldowns could not be read: ${messageOf(error)}` };
  }
  const health = all.filter(({ state }) => state !== "healthy");
  const usable = targets.filter(({ unavailable }) => unavailable === undefined);
  const refusals = await accountObstacles(
    accounts,
    usable.map(({ account }) => account),
  );
  const obstacles = usable.map(
    (target) =>
      refusals.get(target.account) ??
      health.find(
        ({ account, scope, model }) => account === target.account && (scope !== "model" || model === target.model),
      ),
  );
  if (usable.length === 0 || obstacles.includes(undefined)) return { health, isDown: false };
  const first = obstacles.reduce((a, b) => ((b?.retryAt ?? Infinity) < (a?.retryAt ?? Infinity) ? b : a));
  return { health, isDown: true, until: first?.retryAt, message: first?.message };
}
