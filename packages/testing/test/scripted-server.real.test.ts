import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { CLIS, scratch } from "../../../test/real/harness.ts";
import { STOCK_CLIS } from "../../../test/real/stock-clis.mjs";
import { MCP_SERVER_SOURCE } from "../src/conformance/mcp-server-source.ts";

test.each(CLIS)("one script drives the stock %s through its shell, its write tool and an MCP tool", async (cli) => {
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
  const { args, env, input } = STOCK_CLIS[cli]({ url: server.url, apiKey: "dummy", home, prompt: "Do the job", mcp });

  const child = spawn(cli, args, { cwd: workspace, env: { PATH: process.env.PATH, HOME: home, ...env } });
  onTestFinished(() => void child.kill());
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);

  expect(code, stderr).toBe(0);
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
});
