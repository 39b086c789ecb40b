import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * How to run each pinned CLI by itself against a loopback model server, with full access and its own retries.
 * Each takes `{ url, apiKey, home, prompt, mcp }`, writes what it needs into `home`, and returns `{ args, env, input }`.
 * `mcp` is an optional `{ command, args }`, offered as the server `demo`.
 */
export const STOCK_CLIS = {
  claude: ({ url, apiKey, prompt, mcp }) => ({
    args: [
      ...["-p", "--dangerously-skip-permissions"],
      ...(mcp ? ["--mcp-config", JSON.stringify({ mcpServers: { demo: mcp } })] : []),
    ],
    // Claude refuses full access to root without IS_SANDBOX.
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: apiKey, IS_SANDBOX: "1" },
    input: prompt,
  }),
  codex: ({ url, apiKey, prompt, mcp }) => ({
    args: [
      ...["exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"],
      ...["-c", `openai_base_url="${url}/v1"`],
      ...(mcp ? ["-c", `mcp_servers.demo={${tomlServer(mcp).join(",")},required=true}`] : []),
      "-",
    ],
    env: { CODEX_API_KEY: apiKey },
    input: prompt,
  }),
  gemini({ url, apiKey, home, prompt, mcp }) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      mcpServers: mcp && { demo: mcp },
    };
    write(join(home, ".gemini/settings.json"), JSON.stringify(settings));
    return {
      args: ["--approval-mode", "yolo"],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: apiKey, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      input: prompt,
    };
  },
  grok({ url, apiKey, home, prompt, mcp }) {
    if (mcp) write(join(home, ".grok/config.toml"), ["[mcp_servers.demo]", ...tomlServer(mcp)].join("\n"));
    return {
      args: ["--always-approve", "-p", prompt],
      env: { GROK_XAI_API_BASE_URL: `${url}/v1`, XAI_API_KEY: apiKey },
    };
  },
  qwen: ({ url, apiKey, prompt, mcp }) => ({
    args: [
      ...["--auth-type", "openai", "-m", "scripted", "--approval-mode", "yolo"],
      ...(mcp ? ["--mcp-config", JSON.stringify({ mcpServers: { demo: mcp } })] : []),
    ],
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: apiKey },
    input: prompt,
  }),
  kimi({ url, apiKey, home, prompt, mcp }) {
    if (mcp) write(join(home, ".kimi-code/mcp.json"), JSON.stringify({ mcpServers: { demo: mcp } }));
    return {
      args: ["-p", prompt],
      env: {
        KIMI_MODEL_BASE_URL: `${url}/v1`,
        KIMI_MODEL_API_KEY: apiKey,
        KIMI_MODEL_NAME: "scripted",
        KIMI_MODEL_PROVIDER_TYPE: "openai",
      },
    };
  },
  copilot({ url, apiKey, prompt, mcp }) {
    const servers = JSON.stringify({ mcpServers: { demo: { type: "local", tools: ["*"], ...mcp } } });
    return {
      args: ["--allow-all", "--no-ask-user", "-s", ...(mcp ? ["--additional-mcp-config", servers] : [])],
      env: { COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_PROVIDER_API_KEY: apiKey, COPILOT_MODEL: "scripted" },
      input: prompt,
    };
  },
  opencode({ url, apiKey, prompt, mcp }) {
    const options = { baseURL: `${url}/v1`, apiKey };
    const config = {
      enabled_providers: ["local"],
      provider: { local: { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {} } } },
      mcp: mcp && { demo: { type: "local", command: [mcp.command, ...mcp.args] } },
    };
    return {
      args: ["run", "--auto", "-m", "local/scripted"],
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
      input: prompt,
    };
  },
};

function tomlServer({ command, args }) {
  return [`command=${JSON.stringify(command)}`, `args=${JSON.stringify(args)}`];
}

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
