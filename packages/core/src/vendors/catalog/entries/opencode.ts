import type { JsonObject } from "../../../contract/json.ts";
import type { CatalogEntry } from "../entry.ts";

/** Rules for the run's own agent. Its name is random, so that no other config can speak for it. */
function allow(permission: JsonObject, settings?: JsonObject): Record<string, JsonObject> {
  return { OPENCODE_CONFIG_CONTENT: { ...settings, agent: { "run-{{nonce}}": { permission } } } };
}

const PLUGIN_SOURCES = [
  ...["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
  ...[".opencode/plugin", ".opencode/plugins"],
];

const ERROR_RECORD = {
  text: "{{error.name}}: {{error.data.message}}",
  status: "error.data.statusCode",
  headers: "error.data.responseHeaders",
  body: "error.data.responseBody",
};

export const opencode: CatalogEntry = {
  id: "opencode",
  label: "OpenCode",
  provider: "opencode",
  binary: "opencode",
  verified: "1.19.5",
  oldest: "1.19.5",
  install: { channel: "npm", package: "opencode-ai" },
  login: { flow: "terminal", args: ["auth", "login"] },
  relay: {
    endpoints: {
      anthropic: "https://api.anthropic.com/v1",
      openai: "https://api.openai.com/v1",
      gemini: "https://generativelanguage.googleapis.com/v1beta",
      xai: "https://api.x.ai/v1",
      deepseek: "https://api.deepseek.com/v1",
      groq: "https://api.groq.com/openai/v1",
      mistral: "https://api.mistral.ai/v1",
      openrouter: "https://openrouter.ai/api/v1",
    },
    parts: {
      endpoint: null,
      endpointEffort: null,
      key: {
        unless: [],
        env: { OPENCODE_CONFIG_CONTENT: { provider: { "{{qualifier}}": { options: { baseURL: "{{baseUrl}}" } } } } },
      },
    },
  },
  sandbox: {
    providerHosts: {
      opencode: ["opencode.ai:443"],
      openai: ["auth.openai.com:443", "chatgpt.com:443"],
      anthropic: ["platform.claude.com:443"],
      "github-copilot": ["api.github.com:443", "*.githubcopilot.com:443"],
    },
    loginReads: ["~/.config/opencode", "~/.cache/opencode"],
  },
  terms: "OpenCode sets no limit of its own, but each provider's terms apply. Use API keys, not a subscription.",
  models: ["anthropic/claude-sonnet-4-5", "openai/gpt-5"],
  qualifiedModels: true,
  modelSelection: { form: "flag", flag: "-m" },
  auth: { keyVariable: "UNDERSTUDY_MODEL_API_KEY", keySources: ["OPENCODE_API_KEY"] },
  home: {
    path: "~/.local/share",
    variable: "XDG_DATA_HOME",
    login: ["opencode/auth.json"],
    renewal: { expiry: "{{qualifier}}.expires" },
    sessions: ["opencode/understudy/"],
    private: true,
  },
  needsModel: true,
  efforts: { levels: ["low", "medium", "high"] },
  features: { system: true, resume: true, images: true, mcp: "relay", noTools: true, baseUrl: true, usage: "live" },
  // Even without a shell, its file tools follow links and reach the rest of the repository.
  permissions: { "read-only": ["os-sandbox"], "workspace-write": ["os-sandbox"] },
  probes: {
    warmUp: { args: ["models"], onlyWithLogin: true, leaves: ["~/.config/opencode/.gitignore", "~/.cache/opencode"] },
    models: { args: ["models"], line: "^(?<id>[\\w.-]+/\\S+)$" },
  },
  ownInstructions: {},
  // One of its two config loaders ignores every switch, and imports the plugins that these hold or name.
  workspaceCode: {
    paths: PLUGIN_SOURCES,
    // JSON can spell the key with an escape.
    pattern: '"plugins?"|\\\\u00',
  },
  failures: [
    { pattern: "Session not found", kind: "session_lost" },
    { pattern: "^opencode run \\[message", kind: "unsupported" },
    { pattern: "Cannot connect to API|socket connection was closed", kind: "network" },
  ],
  // Only its log tells of a failed request while it retries. A title saves a model call.
  args: [
    "run",
    "--format",
    "json",
    "--auto",
    "--thinking",
    "--title",
    "understudy",
    "--dir",
    "{{cwd}}",
    "--agent",
    "run-{{nonce}}",
    "--print-logs",
    "--log-level",
    "ERROR",
  ],
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_CLAUDE_CODE: "1",
    OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
    // A workspace's config can grant tools, start programs and redirect the key.
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_PURE: "1",
  },
  parts: {
    state: {
      env: {
        XDG_STATE_HOME: "{{tmp}}/state",
        OPENCODE_DB: "{{home}}/opencode/understudy/sessions.db",
        OPENCODE_CONFIG_CONTENT: { snapshot: false, share: "disabled" },
      },
    },
    instructions: {
      env: { OPENCODE_CONFIG_CONTENT: { instructions: ["{{tmp}}/repository.md"] } },
      files: { "repository.md": "{{instructions}}" },
    },
    system: {
      env: { OPENCODE_CONFIG_CONTENT: { instructions: ["{{tmp}}/system.md"] } },
      files: { "system.md": "{{system}}" },
    },
    ownSettings: {
      when: ["key"],
      env: {
        XDG_CONFIG_HOME: "{{tmp}}/config",
        XDG_CACHE_HOME: "{{tmp}}/cache",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      },
      // Without these, 1.19.5 downloads its plugin library into the new folder at every start.
      files: {
        "config/opencode/node_modules/.keep": "",
        "config/opencode/package-lock.json": { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } },
      },
    },
    key: {
      when: ["key"],
      unless: ["baseUrl"],
      env: {
        OPENCODE_CONFIG_CONTENT: {
          enabled_providers: ["{{qualifier}}"],
          provider: { "{{qualifier}}": { options: { apiKey: "{env:UNDERSTUDY_MODEL_API_KEY}" } } },
        },
      },
    },
    endpoint: {
      args: ["-m", "endpoint/{{model}}"],
      // Its list of hosted models says nothing of this one, and reading it takes a third of the start.
      files: { "models.json": {} },
      env: {
        OPENCODE_MODELS_PATH: "{{tmp}}/models.json",
        OPENCODE_CONFIG_CONTENT: {
          enabled_providers: ["endpoint"],
          provider: {
            endpoint: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: "{{baseUrl}}", apiKey: "{env:UNDERSTUDY_MODEL_API_KEY}" },
              models: { "{{model}}": { modalities: { input: ["text", "image"], output: ["text"] } } },
            },
          },
        },
      },
    },
    effort: { args: ["--variant", "{{effort}}"] },
    // A variant that the model does not declare is dropped in silence.
    endpointEffort: {
      when: ["baseUrl"],
      env: {
        OPENCODE_CONFIG_CONTENT: {
          provider: {
            endpoint: { models: { "{{model}}": { variants: { "{{effort}}": { reasoningEffort: "{{effort}}" } } } } },
          },
        },
      },
    },
    resume: { args: ["--session", "{{session}}"] },
    images: { each: "image", args: ["--file={{item}}"] },
    // The last rule that matches wins.
    agent: { env: { OPENCODE_CONFIG_CONTENT: { agent: { "run-{{nonce}}": { mode: "primary" } } } } },
    limited: { unless: ["full-access"], env: allow({ "*": "deny" }, { formatter: false, lsp: false }) },
    allowMcp: { each: "mcpServer", env: allow({ "{{item}}_*": "allow" }) },
    mcp: { env: { OPENCODE_CONFIG_CONTENT: { mcp: "{{mcpServers}}" } } },
  },
  mcp: {
    stdio: { type: "local", command: "{{argv}}", environment: "{{env}}" },
    http: { type: "remote", url: "{{url}}", headers: "{{headers}}", oauth: false },
    reference: "{env:NAME}",
  },
  output: {
    format: "jsonl",
    readOnlyTools: ["read", "grep", "glob", "todowrite", "invalid"],
    lateToolEvents: true,
    rules: [
      // Not even its log tells of a dropped connection.
      { match: { type: "step_start" }, sessionId: "sessionID", discard: true, responding: "once" },
      { match: { type: "text", "part.synthetic": null }, textDelta: "part.text" },
      { match: { type: "reasoning" }, reasoning: "part.text" },
      {
        match: { type: "tool_use" },
        toolCall: { id: "part.callID", name: "part.tool", input: "part.state.input" },
        toolResult: {
          id: "part.callID",
          output: "part.state.output|part.state.error",
          errorWhen: { "part.state.status": "error" },
        },
      },
      {
        match: { type: "step_finish" },
        usage: {
          inputTokens: ["part.tokens.input", "part.tokens.cache.read", "part.tokens.cache.write"],
          outputTokens: ["part.tokens.output", "part.tokens.reasoning"],
          cacheReadTokens: ["part.tokens.cache.read"],
          cacheWriteTokens: ["part.tokens.cache.write"],
          reasoningTokens: ["part.tokens.reasoning"],
        },
      },
      // It would ask again at once, for ever.
      {
        match: { type: "step_finish", "part.reason": "unknown" },
        fatal: { kind: "protocol", text: "The reply ended without a finish reason." },
      },
      { match: { type: "step_finish" }, cutOffWhen: [{ "part.reason": "length" }], end: "step" },
      // Its log has the same error first, without the status, and whether or not it will try again.
      { match: { type: "error" }, error: ERROR_RECORD, retry: ERROR_RECORD },
      {
        from: "stderr",
        pattern: 'message="stream error" .{0,400} small=false .{0,200} error\\.error[\\w.]{0,20}="(?<message>.+)"',
        retry: { message: "message" },
      },
      {
        from: "stderr",
        pattern: '(?<message>ProviderModelNotFoundError: [^"\\\\]+)',
        fatal: { kind: "model_not_found", message: "message" },
      },
    ],
  },
};
