import { expect, test, vi } from "vitest";
import { compare, inFreshProcess, measureCommand, median } from "../bench/lib/index.mjs";
import { judge } from "../bench/lib/rows.mjs";

test("contenders take turns going first, and warm-ups do not count", async () => {
  vi.stubEnv("UNDERSTUDY_BENCH_ROUNDS", undefined);
  const order = [];
  const contender = (name) => () => ({ place: order.push(name) });
  const result = await compare({ a: contender("a"), b: contender("b") }, { rounds: 3, warmups: 1 });
  expect(order.join("")).toBe("abbaabba");
  expect(result).toEqual({ a: { place: 5 }, b: { place: 6 } });
  expect(median([10, 9, 1, 200])).toBe(9.5);
});

test.each([
  [{ value: 30, baseline: 20, atMost: 1.5 }, false],
  [{ value: 31, baseline: 20, atMost: 1.5 }, true],
  [{ value: 501, atMost: 500 }, true],
  [{ value: 501 }, false],
  // NaN arrives as null, which would otherwise count as zero.
  [{ value: null, atMost: 500 }, true],
  [{ value: 1, baseline: null, atMost: 2 }, true],
])("the row %j has missed: %s", (row, missed) => {
  expect(judge(row).missed).toBe(missed);
});

test("a fresh process returns its result, and a failed command is no sample", async () => {
  expect(await inFreshProcess("node:path", "basename", ["/a/b"])).toBe("b");
  await expect(measureCommand(process.execPath, ["-e", "process.exit(3)"])).rejects.toThrow("ended with 3");
});
