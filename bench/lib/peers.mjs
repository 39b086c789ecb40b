import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cache } from "../../scripts/real/paths.mjs";

/** Into a folder of `.cache`, once, and without their optional packages, which are their own copies of the binaries. */
export function installPeers(name, dependencies) {
  const folder = join(cache, name);
  const manifest = JSON.stringify({ private: true, dependencies });
  const done = join(folder, "installed");
  if (existsSync(done) && readFileSync(done, "utf8") === manifest) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), manifest);
  const args = ["install", "--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", args, { cwd: folder, stdio: ["ignore", 2, 2] });
  writeFileSync(done, manifest);
}

export function importPeer(name, file) {
  return import(pathToFileURL(join(cache, name, "node_modules", file)));
}
