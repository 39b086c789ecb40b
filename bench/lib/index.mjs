export { compare, median } from "./compare.mjs";
export { inFreshProcess } from "./fresh-process.mjs";
export { measure, measureCommand } from "./measure.mjs";
export { tenfoldRows } from "./tenfold.mjs";
