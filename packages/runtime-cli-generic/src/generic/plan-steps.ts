import type { PlanStep } from "@understudy/core";
import { recordOf, recordsOf, stringOf } from "@understudy/core/internal";

/** The tools whose input is the whole to-do list. */
const PLAN_TOOL = /^(todo_?write|write_todos|todolist)$/i;

export function isPlanTool(name: string): boolean {
  return PLAN_TOOL.test(name);
}

/** The plan that a call sets, if it sets one. */
export function planOfCall(name: string, input: unknown): PlanStep[] | undefined {
  const { todos } = recordOf(input);
  return isPlanTool(name) && Array.isArray(todos) ? planSteps(todos) : undefined;
}

/** A to-do list in any vendor's words. A cancelled item is no longer part of the plan. */
export function planSteps(items: unknown): PlanStep[] {
  return recordsOf(items).flatMap(({ content, title, description, status }): PlanStep | [] => {
    const text = stringOf(content ?? title ?? description);
    if (!text || status === "cancelled") return [];
    if (status === "in_progress") return { text, status: "in-progress" };
    return { text, status: status === "completed" || status === "done" ? "completed" : "pending" };
  });
}
