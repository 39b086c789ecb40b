import { pnpm } from "./workspace.mjs";

// pnpm, not npm: it turns each `workspace:*` into the sibling's exact version.
pnpm(["-r", "--filter", "./packages/*", "publish", "--access", "public", "--provenance", "--no-git-checks"]);
// The release workflow pushes the tags that this prints.
pnpm(["exec", "changeset", "tag"]);
