import { rotate } from "@understudy/accounts";
import { AgentError, defineRuntime, type TurnRequest } from "@understudy/core";
import { expect, test } from "vitest";
import { vendor } from "./support/vendor.ts";

const prompt = "hello";

test("resume-on-another-account", async () => {
  const sessionId = "00000000-0000-4000-8000-000000000001";
  const requests: TurnRequest[] = [];
  let isLimited = false;
  const cli = defineRuntime({
    id: "cli",
    describe: ({ credentials }) => ({
      provider: "anthropic",
      credential: credentials?.anthropic,
      supports: { resume: true },
    }),
    async *run(request) {
      requests.push(request);
      const isA = request.credentials?.anthropic?.configDir === "/logins/a";
      if (isA && isLimited) throw new AgentError({ kind: "quota_exhausted", message: "Limit reached." });
      if (!isA && request.resume)
        throw new AgentError({
          kind: "invalid_request",
          message: `No conversation found with session ID: ${sessionId}`,
        });
      yield { type: "text-delta", text: "OK" };
      return { text: "OK", sessionId };
    },
  });
  const agent = rotate(cli, {
    accounts: [
      { id: "A", configDir: "/logins/a" },
      { id: "B", configDir: "/logins/b" },
    ],
  });
  const { session } = await agent.execute({ prompt });
  isLimited = true;
  const response = await agent.execute({ prompt: "and then?", session });
  expect(response.account).toBe("B");
  expect(requests.map(({ resume }) => resume?.id)).toEqual([undefined, sessionId, undefined]);
  expect(requests[2]?.history.map(({ text }) => text)).toEqual([prompt, "OK"]);
  expect(response.warnings.map(({ code }) => code)).toContainEqual(expect.stringContaining("session"));
});

test.each(["winner", "loser"])("single-use-refresh-token-race, with the %s ending first", async (first) => {
  const login = { provider: "openai", loginStamp: "expired" };
  const gates = new Map<string, () => void>();
  const cli = vendor(async (_, request) => {
    if (request.prompt !== prompt) await new Promise<void>((resolve) => gates.set(request.prompt, resolve));
    if (request.prompt === "winner") login.loginStamp = "refreshed";
    return request.prompt === "loser" ? { error: "auth" } : undefined;
  }, login);
  const agent = rotate(cli, { accounts: [{ id: "login", provider: "openai", configDir: "/logins/shared" }] });
  const runs = new Map(
    ["winner", "loser"].map((name) => [name, agent.execute({ prompt: name }).catch((error) => error)]),
  );
  await expect.poll(() => gates.size, { timeout: 20_000 }).toBe(2);
  for (const name of first === "winner" ? ["winner", "loser"] : ["loser", "winner"]) {
    gates.get(name)?.();
    await runs.get(name);
  }
  expect((await runs.get("loser")).attempts).toMatchObject([{ account: "login", error: { kind: "auth" } }]);
  expect((await agent.execute({ prompt })).account).toBe("login");
  expect(cli.seen).toEqual(Array(3).fill("/logins/shared"));
});
