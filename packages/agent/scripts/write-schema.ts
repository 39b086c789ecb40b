import { writeFileSync } from "node:fs";
import { agentJsonSchema } from "../src/agent/file/schema.ts";

writeFileSync(new URL("../agent.schema.json", import.meta.url), `${JSON.stringify(agentJsonSchema(), null, 2)}\n`);
