import { execFileSync } from "node:child_process";
import { pnpm, root } from "./workspace.mjs";

// pnpm, not npm: it turns each `workspace:*` into the sibling's exact version.
pnpm(["-r", "--filter", "./packages/*", "publish", "--access", "public", "--provenance", "--no-git-checks"]);
// The release workflow reads the new tags from stdout, and pushes them.
execFileSync("npx", ["changeset", "tag"], { cwd: root, stdio: "inherit" });
