import { expect, test } from "vitest";
import { shell } from "./shell.ts";

const CHAT = ["chat", "--agent", "."];

test("in a pipe each line is a turn, a failed one does not end the chat, and the session is kept", async () => {
  const { localAgent, understudy } = shell();
  const server = await localAgent(["One.", { error: "context_overflow" }, "Thr\u001B[2Jee.", "Four."]);
  const first = await understudy([...CHAT, "--session", "chat.json"], { input: "A\r\n\r\nB\r\nC" });
  expect(first).toMatchObject({ stdout: "One.\nThree.\n", code: 0 });
  await understudy([...CHAT, "--session", "chat.json"], { input: "D\n" });
  const asked = server.requests[3]?.messages.filter(({ role }) => role === "user").map(({ text }) => text);
  expect(asked).toEqual(["A", "B", "C", "D"]);
});

test("its exit code in a pipe is the last turn's, and bad flags are refused before any", async () => {
  const { localAgent, understudy } = shell();
  await localAgent([{ error: "auth" }]);
  expect(await understudy(CHAT, { input: "A\n" })).toMatchObject({ code: 4 });
  expect(await understudy([...CHAT, "--effort", "ultra"])).toMatchObject({ code: 2 });
});

test("run --ask needs stdin for its answers", async () => {
  const result = await shell().understudy(["run", "--ask"], { input: "Do it." });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("operand") });
});
