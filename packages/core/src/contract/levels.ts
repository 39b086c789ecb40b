/** How hard the model thinks on one call, lowest first. */
export const EFFORTS: readonly ["low", "medium", "high", "xhigh", "max"] = ["low", "medium", "high", "xhigh", "max"];
export type Effort = (typeof EFFORTS)[number];

/** Where an agent may write, narrowest first. Levels limit writes, not reads or the caller's own tools. */
export const PERMISSIONS: readonly ["read-only", "workspace-write", "full-access"] = [
  "read-only",
  "workspace-write",
  "full-access",
];
export type Permission = (typeof PERMISSIONS)[number];

/** The highest of `levels` at or below `effort`; the lowest one when all are above; `undefined` when there is none. */
export function nearestEffort(effort: Effort, levels: readonly Effort[]): Effort | undefined {
  const accepted = EFFORTS.filter((level) => levels.includes(level));
  return accepted.findLast((level) => EFFORTS.indexOf(level) <= EFFORTS.indexOf(effort)) ?? accepted[0];
}

export function narrowerPermission(first: Permission, second: Permission): Permission {
  return PERMISSIONS.indexOf(first) <= PERMISSIONS.indexOf(second) ? first : second;
}
