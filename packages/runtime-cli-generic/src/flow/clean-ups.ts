/** What must be undone when a connection ends. */
export class CleanUps {
  readonly #tasks: (() => unknown)[] = [];

  readonly defer = (cleanUp: () => unknown): void => void this.#tasks.push(cleanUp);

  /** Newest first. One that fails must neither skip the others nor replace the turn's outcome. */
  async run(): Promise<void> {
    for (const cleanUp of this.#tasks.splice(0).reverse()) await Promise.allSettled([(async () => cleanUp())()]);
  }
}
