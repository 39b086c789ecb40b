import { isRecord } from "@understudy/core/internal";
import type { OfferedTool, WireCall } from "./protocols/wire.ts";
import type { ModelRequest, ScriptedCall } from "./script.ts";

/** A CLI's own tools, for when it offers none: a model can still ask for them, and a permission test has to. */
interface Dialect {
  /** Matches the user agent. */
  readonly client: RegExp;
  readonly shell: string;
  readonly write: readonly [name: string, pathKey: string, contentKey?: string];
  /** What stands before the server's name and between it and the tool's. */
  readonly mcp: readonly [prefix: string, separator: string];
}

const CLAUDE: Dialect = { client: /^claude-cli/, shell: "Bash", write: ["Write", "file_path"], mcp: ["mcp__", "__"] };
const DIALECTS: readonly Dialect[] = [
  CLAUDE,
  { client: /^GeminiCLI/, shell: "run_shell_command", write: ["write_file", "file_path"], mcp: ["mcp_", "_"] },
  { client: /^QwenCode/, shell: "run_shell_command", write: ["write_file", "file_path"], mcp: ["mcp__", "__"] },
  { client: /^grok/, shell: "run_terminal_command", write: ["write", "file_path"], mcp: ["", "__"] },
  { client: /^kimi/, shell: "Bash", write: ["Write", "path"], mcp: ["mcp__", "__"] },
  { client: /^opencode/, shell: "bash", write: ["write", "filePath"], mcp: ["", "_"] },
  // Copilot sends the OpenAI SDK's user agent.
  { client: /^OpenAI\/JS/, shell: "bash", write: ["create", "path", "file_text"], mcp: ["", "-"] },
];

const SHELL_TOOL = /^(bash|shell|(run_)?(shell|terminal)_command|exec_command)$/i;
const READ_TOOL = /^(read|view)(_file)?$/i;
const WRITE_TOOL = /^(write|create)(_file)?$/i;

/** The call that does `call`'s job on the client that sent `request`. */
export function wireCallFor(call: ScriptedCall, request: ModelRequest, tools: readonly OfferedTool[]): WireCall {
  if ("name" in call) return { name: call.name, input: call.input ?? {} };
  const client = request.headers["user-agent"] ?? "";
  if (client.startsWith("codex")) return codexCall(call, tools);
  const dialect = DIALECTS.find((candidate) => candidate.client.test(client)) ?? CLAUDE;

  if ("shell" in call) {
    const tool = tools.find(({ name }) => SHELL_TOOL.test(name));
    const input = { [keyOf(tool, /^(command|cmd)$/) ?? "command"]: call.shell };
    // Copilot and Grok require a description.
    const described = !tool || keyOf(tool, /^description$/);
    return { name: tool?.name ?? dialect.shell, input: described ? { ...input, description: "Scripted" } : input };
  }
  if ("read" in call) {
    const tool = tools.find(({ name }) => READ_TOOL.test(name));
    return { name: tool?.name ?? "Read", input: { [keyOf(tool, /(path|file)$/i) ?? "file_path"]: call.read } };
  }
  if ("write" in call) {
    const tool = tools.find(({ name }) => WRITE_TOOL.test(name));
    // Copilot gives OpenAI's models this in place of its write tool.
    const patch = tools.find(({ name }) => name === "apply_patch");
    if (patch && !tool) {
      const [text, key] = [addFilePatch(call.write, call.content), keyOf(patch, /^(input|patch)/)];
      return { name: patch.name, input: key ? { [key]: text } : text };
    }
    const [name, pathKey, contentKey = "content"] = dialect.write;
    const input = {
      [keyOf(tool, /path$/i) ?? pathKey]: call.write,
      [keyOf(tool, /(content|text)$/i) ?? contentKey]: call.content,
    };
    return { name: tool?.name ?? name, input };
  }
  return namedCall(call, request, tools, dialect);
}

type NamedCall = Extract<ScriptedCall, { tool: string }>;

function namedCall(call: NamedCall, request: ModelRequest, tools: readonly OfferedTool[], dialect: Dialect): WireCall {
  const input = call.input ?? {};
  const offered = findOffered(call, tools);
  if (offered) return { name: offered.name, input, namespace: offered.namespace };

  // Claude, Qwen and Grok hold MCP tools back, and only mention them or their servers in the conversation.
  const text = [request.system, ...request.messages.map((message) => message.text)].join("\n");
  const mentioned = text.match(/\bmcp__[\w-]+/g)?.find((name) => isNameOf(call, name));
  const servers = [...text.matchAll(/^- ([\w-]+) \(\d+ tools?\)/gm)].map((match) => match[1]);
  const server = call.server ?? servers.find((name) => name?.includes("understudy")) ?? servers[0];
  const [prefix, separator] = dialect.mcp;
  const name = mentioned ?? (server ? prefix + server + separator + call.tool : call.tool);
  const isGrok = tools.some((tool) => tool.name === "use_tool");
  return isGrok ? { name: "use_tool", input: { tool_name: name, tool_input: input } } : { name, input };
}

/** Codex's newer models reach every tool from JavaScript, through `exec`. */
function codexCall(call: Exclude<ScriptedCall, { name: string }>, tools: readonly OfferedTool[]): WireCall {
  const exec = tools.find((tool) => tool.name === "exec" && tool.custom);
  let direct: WireCall;
  if ("shell" in call) direct = { name: "exec_command", input: { cmd: call.shell } };
  else if ("read" in call) direct = { name: "exec_command", input: { cmd: `cat ${quoted(call.read)}` } };
  else if ("write" in call) direct = { name: "apply_patch", input: addFilePatch(call.write, call.content) };
  else {
    const offered = findOffered(call, tools);
    // Its older models are not shown MCP tools at all, so one with no server is taken for one of the request's own.
    const server = call.server ?? (offered || exec ? undefined : "understudy");
    const namespace = offered?.namespace ?? (server && `mcp__${server}`);
    direct = { name: offered?.name ?? call.tool, input: call.input ?? {}, namespace };
    // What it offers beside `exec`, such as its subagents, is called directly.
    if (offered) return direct;
  }
  if (!exec) return direct;
  // Codex makes JavaScript identifiers of the names.
  const ending = JSON.stringify(`${direct.namespace ?? ""}__${direct.name}`.replaceAll("-", "_"));
  const name =
    "tool" in call ? `Object.keys(tools).find((name) => name.endsWith(${ending}))` : JSON.stringify(direct.name);
  return { name: "exec", input: `text(await tools[${name}](${JSON.stringify(direct.input)}))` };
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A patch holds whole lines, so the file always ends in a newline. */
function addFilePatch(path: string, content: string): string {
  const lines = content.replace(/\n$/, "").split("\n");
  return ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"].join("\n");
}

function findOffered(call: NamedCall, tools: readonly OfferedTool[]): OfferedTool | undefined {
  const exact = call.server === undefined ? tools.find((tool) => tool.name === call.tool) : undefined;
  return exact ?? tools.find((tool) => isNameOf(call, `${tool.namespace ?? ""}_${tool.name}`));
}

/** Every CLI puts the server's name before the tool's, each with its own punctuation. */
function isNameOf({ tool, server = "" }: NamedCall, name: string): boolean {
  return name.includes(server) && ["_", "-", "."].some((separator) => name.endsWith(separator + tool));
}

function keyOf(tool: OfferedTool | undefined, pattern: RegExp): string | undefined {
  const properties = isRecord(tool?.parameters) ? tool.parameters.properties : undefined;
  return Object.keys(properties ?? {}).find((key) => pattern.test(key));
}
