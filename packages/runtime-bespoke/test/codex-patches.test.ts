import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { patchAction } from "../src/codex/patch-action.ts";

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "patches-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");

test("a patch shows as a unified diff of every file that it adds, changes, moves or deletes", () => {
  const cwd = folderWith({ "a.txt": "1\n2\n3\n4\n5\n6\n", "gone.txt": "bye\n" });
  const patch = patchOf(
    ...["*** Add File: new.txt", "+hi", "*** Delete File: gone.txt"],
    ...["*** Update File: a.txt", "*** Move to: b.txt", "@@", " 5", "-6", "+six", "*** End of File"],
  );
  expect(patchAction(patch, cwd)).toEqual({
    kind: "edit",
    paths: ["new.txt", "gone.txt", "a.txt", "b.txt"],
    diff: [
      "--- /dev/null\n+++ new.txt\n@@ -0,0 +1,1 @@\n+hi\n",
      "--- gone.txt\n+++ gone.txt\n@@ -1,1 +0,0 @@\n-bye\n",
      "--- a.txt\n+++ a.txt\n@@ -3,4 +3,4 @@\n 3\n 4\n 5\n-6\n+six\n",
    ].join(""),
  });
});

test("a header that Codex would accept with stray spaces or CRLF still names its file", () => {
  const patch = patchOf("  *** Add File: one ", "+x", " *** Delete File: two").replaceAll("\n", "\r\n");
  expect(patchAction(patch, folderWith({})).paths).toEqual(["one", "two"]);
});

test("the text of a file outside the folder stays out of the diff", () => {
  const [cwd, outside] = [folderWith({}), folderWith({ secret: "hunter2\n" })];
  symlinkSync(outside, join(cwd, "link"));
  const { paths, diff } = patchAction(
    patchOf("*** Delete File: link/secret", `*** Add File: ${outside}/secret`, "+x"),
    cwd,
  );
  expect(paths).toHaveLength(2);
  expect(diff).not.toContain("hunter2");
});
