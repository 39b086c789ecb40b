import { createRequire } from "node:module";

// Importing a CommonJS package starts Node's lexer for its exports, which is a fifth of the time of `--help`.
export const commander: typeof import("commander") = createRequire(import.meta.url)("commander");
