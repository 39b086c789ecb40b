import type { Fields } from "@understudy/core/internal";

/** At the end of a turn Grok 1.0.41 shows the step in progress as completed, although the model never said so. */
export class PlanFilter {
  #due = 0;

  /** Sees every update, by its type. `false` for a plan that no call of the to-do tool has set. */
  passes(type: unknown, { toolName, title }: Fields): boolean {
    if (type === "tool_call" && (toolName ?? title) === "todo_write") this.#due++;
    if (type !== "plan") return true;
    const isDue = this.#due > 0;
    if (isDue) this.#due--;
    return isDue;
  }
}
