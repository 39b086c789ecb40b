import type { RunningProcess } from "@understudy/process/internal";

/** Tells a CLI's own processes from those that a tool left running, which must not work on between turns. */
export class Leftovers {
  readonly #running: RunningProcess;
  readonly #helpers: readonly (RegExp | undefined)[];
  #own = new Set<string>();
  #isFirstTurn = true;

  constructor(running: RunningProcess, ...helpers: (RegExp | undefined)[]) {
    this.#running = running;
    this.#helpers = helpers;
  }

  /** Call it when no tool can have started a process. */
  async noteOwn(): Promise<void> {
    this.#own = new Set(await this.#members());
  }

  async remainAfter({ hasCalledTools }: { readonly hasCalledTools: boolean }): Promise<boolean> {
    // Some CLIs finish starting only at their first prompt.
    if (this.#isFirstTurn && !hasCalledTools) await this.noteOwn();
    this.#isFirstTurn = false;
    return hasCalledTools && (await this.#members()).some((member) => !this.#own.has(member));
  }

  async #members(): Promise<string[]> {
    const members = await this.#running.members();
    return members
      .filter(({ name }) => !this.#helpers.some((one) => one?.test(name)))
      .map(({ pid, started }) => `${pid} ${started}`);
  }
}
