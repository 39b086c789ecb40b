import type { PendingCall } from "../../contract/action.ts";

/** What a person's "always" covers, whichever vendor asks next: every edit, this very command, or this tool. */
export function standingApprovalKey({ name, action: { kind, command } }: PendingCall): string {
  return JSON.stringify(kind === "edit" ? [kind] : [kind, command ?? name]);
}
