import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { codex } from "@understudy/runtime-bespoke";
import { scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { scratch } from "../../../test/real/harness.ts";
import { quickAnd } from "../../../test/real/matrix.ts";
import { STOCK_CLIS } from "../../../test/real/stock-clis.mjs";
import { MCP_SERVER_SOURCE } from "../src/conformance/mcp-server-source.ts";
import { exchangeOf } from "../src/server/read-request.ts";
import { wireCallFor } from "../src/server/tool-calls.ts";

async function runStock(cli, { url, home, workspace, mcp }) {
  const { args, env, input } = STOCK_CLIS[cli]({ url, apiKey: "dummy", home, prompt: "Do the job", mcp });
  const child = spawn(cli, args, { cwd: workspace, env: { PATH: process.env.PATH, HOME: home, ...env } });
  onTestFinished(() => void child.kill());
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect(code, stderr).toBe(0);
  return stdout;
}

test("the memory request that Qwen makes after a plain answer takes no reply from the script", async () => {
  const server = await scriptedServer(["Hello."]);
  onTestFinished(server.close);
  await runStock("qwen", { url: server.url, ...scratch() });
  expect([server.requests.length, server.sideRequests.length]).toEqual([1, 1]);
});

test("a request's tool is reached on a Codex model that is not shown it", async () => {
  const server = await scriptedServer([{ call: { tool: "clock" } }, "Noon."]);
  onTestFinished(server.close);
  const agent = codex({ baseUrl: `${server.url}/v1`, apiKey: "dummy", model: "gpt-5.5", configDir: scratch().home });
  const clock = { description: "Tells the time.", input: z.object({}), execute: () => "12:00" };
  const { toolCalls } = await agent.execute({ prompt: "What time is it?", tools: { clock } });
  expect(toolCalls).toMatchObject([{ name: "clock", output: "12:00" }]);
});

test.each(quickAnd("kimi"))(
  "one script drives the stock %s through its shell, its write tool and an MCP tool",
  async (cli) => {
    const { root, home, workspace } = scratch();
    const server = await scriptedServer([
      { reasoning: "First the shell.", text: "Running it.", call: { shell: "echo one$((1+1)) | tee shell.txt" } },
      { call: { write: join(workspace, "written.txt"), content: 'two "quoted"\nlines\n' } },
      { call: { tool: "lookup", input: { word: "understudy" } } },
      { text: ["All ", "done ✓"] },
    ]);
    onTestFinished(server.close);
    writeFileSync(join(root, "mcp.mjs"), MCP_SERVER_SOURCE);
    const mcp = { command: process.execPath, args: [join(root, "mcp.mjs")] };
    const stdout = await runStock(cli, { url: server.url, home, workspace, mcp });

    expect(stdout).toContain("All done ✓");
    expect(readFileSync(join(workspace, "shell.txt"), "utf8")).toBe("one2\n");
    expect(readFileSync(join(workspace, "written.txt"), "utf8")).toBe('two "quoted"\nlines\n');
    expect(server.requests[3].toolResults).toEqual([
      expect.stringContaining("one2"),
      expect.any(String),
      expect.stringContaining("found understudy"),
    ]);
    expect(server.requests[0]).toMatchObject({ apiKey: "dummy", prompt: expect.stringContaining("Do the job") });
    expect(server.requests.length, "a side request took a reply from the script").toBe(4);

    // What the server asks for when a tool is withheld has to be that same tool, or a permission test proves nothing.
    const { request, tools } = exchangeOf(server.requests[0]);
    for (const call of cli === "codex" ? [] : [{ shell: "true" }, { write: "/file", content: "text" }]) {
      expect(wireCallFor(call, request, [])).toMatchObject(wireCallFor(call, request, tools));
    }
  },
);
