import { gemini, grok } from "@understudy/runtime-bespoke";
import { type CliOptions, genericCli } from "@understudy/runtime-cli-generic";
import type { ScriptedCall, ServerScript } from "@understudy/testing";
import { onTestFinished } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { API_KEY, serve } from "./live.ts";

export const ACP_AGENTS = ["gemini", "grok", "qwen", "kimi", "copilot", "opencode"];

/** One of the six pinned CLIs that speak ACP, with scratch folders and a scripted server. */
export async function acpAgent(id: string, script: ServerScript, options: CliOptions = {}) {
  const folders = scratch();
  const server = await serve(script);
  const settings = { baseUrl: server.url, apiKey: API_KEY, configDir: folders.home, ...options };
  // Gemini CLI gives its to-do tool to its 2.x models only.
  const runtime =
    id === "gemini"
      ? gemini({ model: "gemini-2.5-pro", ...settings })
      : id === "grok"
        ? grok({ ...settings, baseUrl: `${server.url}/v1` })
        : genericCli(id, { model: "scripted", ...settings });
  onTestFinished(() => runtime.close());
  return { ...folders, cwd: folders.workspace, server, runtime };
}

/** Each CLI's own call to put "2" in place of "two". */
export function editCall(id: string, path: string): ScriptedCall {
  const strings = { old_string: "two", new_string: "2" };
  return {
    gemini: { name: "replace", input: { file_path: path, instruction: "Use a digit.", ...strings } },
    grok: { name: "search_replace", input: { file_path: path, ...strings } },
    qwen: { name: "edit", input: { file_path: path, ...strings } },
    kimi: { name: "Edit", input: { path, ...strings } },
    copilot: { name: "edit", input: { path, old_str: "two", new_str: "2" } },
    opencode: { name: "edit", input: { filePath: path, oldString: "two", newString: "2" } },
  }[id];
}

/** Each CLI's own call to plan "Sand", under way, and "Paint". */
export function planCall(id: string): ScriptedCall {
  const todos = (key: string) => [
    { [key]: "Sand", status: "in_progress" },
    { [key]: "Paint", status: "pending" },
  ];
  const numbered = todos("content").map((todo, index) => ({ ...todo, id: String(index) }));
  const query = "INSERT INTO todos (id, title, status) VALUES ('a', 'Sand', 'in_progress'), ('b', 'Paint', 'pending')";
  return {
    gemini: { name: "write_todos", input: { todos: todos("description") } },
    grok: { name: "todo_write", input: { merge: false, todos: numbered } },
    qwen: { name: "todo_write", input: { todos: numbered } },
    kimi: { name: "TodoList", input: { todos: todos("title") } },
    copilot: { name: "sql", input: { description: "Plan", query } },
    opencode: { name: "todowrite", input: { todos: todos("content").map((todo) => ({ ...todo, priority: "high" })) } },
  }[id];
}
