import { expect, test } from "vitest";
import { publicEntries } from "../../scripts/entries.mjs";
import { apiPages } from "./api-report.ts";

// These pages are the reference and the frozen API at once. Add to it freely; never remove from it or narrow it.
test.each(apiPages(publicEntries()))("the public API of $name is as docs/api reports it", async ({ name, page }) => {
  await expect(page).toMatchFileSnapshot(`../../docs/api/${name}.md`);
});
