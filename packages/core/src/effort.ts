export { type ClampedEffort, clampEffort, effortLevels } from "./vendors/effort.ts";
