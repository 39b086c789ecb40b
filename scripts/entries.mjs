import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Each package's folder and manifest. Paths are relative to the repository's root, which must be the working folder. */
export function workspacePackages() {
  return readdirSync("packages").map((name) => {
    const folder = join("packages", name);
    return { name, folder, manifest: JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) };
  });
}

/** The source file behind a built one: `./dist/web.js` comes from `src/web.ts` or `src/web/index.ts`. */
export function sourceOf(folder, built) {
  const stem = join(folder, "src", basename(built, ".js"));
  return existsSync(`${stem}.ts`) ? `${stem}.ts` : join(stem, "index.ts");
}

/** Every import path that the compatibility promise covers. */
export function publicEntries() {
  return workspacePackages().flatMap(({ name, folder, manifest }) =>
    Object.entries(manifest.exports)
      .filter(([subpath, target]) => target.types && subpath !== "./internal")
      .map(([subpath, target]) => ({
        name,
        specifier: manifest.name + subpath.slice(1),
        source: sourceOf(folder, target.default),
        types: join(folder, target.types),
      })),
  );
}
