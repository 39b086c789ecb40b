// A chain of your own says only whom to try. Health, handoff and the shared deadline come with it.
import { defineChain } from "@understudy/core";
import { scriptedRuntime } from "@understudy/testing";

const small = { runtime: scriptedRuntime(["A short answer."], { id: "small" }) };
const large = { runtime: scriptedRuntime(["A thorough answer.", { error: "overloaded" }], { id: "large" }) };

const bySize = defineChain({
  id: "by-size",
  members: () => [small, large],
  plan: ({ prompt }) => (prompt.length > 200 ? [large, small] : [small, large]),
});

console.log("Scripted runtimes: no model is called.");
const long = "Consider this. ".repeat(20);
for (const prompt of ["Hello", long, long]) {
  const { attempts } = await bySize.execute({ prompt });
  console.log(
    `${prompt.length} characters: ${attempts.map(({ runtime, outcome }) => `${runtime} ${outcome}`).join(", ")}`,
  );
}
