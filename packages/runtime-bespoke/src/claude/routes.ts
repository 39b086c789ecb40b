import { readFileSync } from "node:fs";
import { join } from "node:path";
import { recordOf } from "@understudy/core/internal";
import type { Environment } from "@understudy/process/internal";
import type { Route } from "@understudy/runtime-cli-generic/internal";

/** In Claude Code's own order: each switch, and the variables that its cloud reads. */
const CLOUDS = [
  { name: "bedrock", reads: /^(AWS_|ANTHROPIC_BEDROCK_|CLAUDE_CODE_(USE|SKIP)_BEDROCK)/ },
  {
    name: "vertex",
    reads:
      /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_)|GCLOUD_|CLOUDSDK_|CLOUD_ML_|VERTEX_|ANTHROPIC_VERTEX_|CLAUDE_CODE_(USE|SKIP)_VERTEX)/,
  },
];
/** A gateway or a cloud has its own names for the models, and may want a token or headers. */
const ON_ANY_ROUTE = /^ANTHROPIC_(AUTH_TOKEN$|CUSTOM_HEADERS$|MODEL$|DEFAULT_\w+_MODEL|SMALL_FAST_MODEL)/;
const SECRET = /SECRET|TOKEN|CUSTOM_HEADERS/;

/** Bedrock, Vertex or a gateway's bearer token, when these variables choose one. */
export function routeIn(env: Environment): Route | undefined {
  const isOn = (name: string): boolean =>
    /^\s*(1|true|yes|on)\s*$/i.test(env[`CLAUDE_CODE_USE_${name.toUpperCase()}`] ?? "");
  const cloud = CLOUDS.find(({ name }) => isOn(name));
  if (!cloud && !env.ANTHROPIC_AUTH_TOKEN?.trim()) return undefined;
  const names = Object.keys(env).filter(
    (name) => env[name]?.trim() && (ON_ANY_ROUTE.test(name) || cloud?.reads.test(name)),
  );
  return {
    cloud: cloud?.name,
    variables: Object.fromEntries(names.map((name) => [name, env[name]?.trim()])),
    secrets: names.filter((name) => SECRET.test(name)),
  };
}

/** The `env` of the user's settings, where Claude Code's own set-up for a cloud writes. A run loads none of the rest. */
export function storedVariables(home: string): Environment {
  try {
    const { env } = recordOf(JSON.parse(readFileSync(join(home, "settings.json"), "utf8").trim()));
    return Object.fromEntries(Object.entries(recordOf(env)).map(([name, value]) => [name, String(value ?? "")]));
  } catch {
    // Claude Code too runs without a file that it cannot read.
    return {};
  }
}
