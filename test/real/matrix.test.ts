import { expect, test } from "vitest";
import { QUICK_CLIS, SLOW_CLIS, shareOf } from "./matrix.ts";

test.each([1, 2, 5, 13])(
  "of %i cases, each runs on a slow CLI, each slow CLI runs one, and a quick CLI all",
  (count) => {
    const cases = Array.from({ length: count }, (_, index) => index);
    const shares = SLOW_CLIS.map((id) => shareOf(id, cases));
    expect(new Set(shares.flat())).toEqual(new Set(cases));
    expect(shares).not.toContainEqual([]);
    expect(shares.flat()).toHaveLength(Math.max(count, SLOW_CLIS.length));
    expect(shareOf("codex", cases)).toEqual(cases);
  },
);

test("the quick CLIs can share a list too, and a slow CLI then gets all of it", () => {
  const cases = [1, 2, 3, 4];
  expect(QUICK_CLIS.map((id) => shareOf(id, cases, QUICK_CLIS))).toEqual([[1, 4], [2], [3]]);
  expect(shareOf("kimi", cases, QUICK_CLIS)).toEqual(cases);
});
