import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";

const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The JSON Schema of `AgentEvent`. It allows fields that it does not name, since a later release may add some. */
export function eventsSchema() {
  const generated = createGenerator({
    path: fromHere("../../core/src/contract/events.ts"),
    tsconfig: fromHere("../../../tsconfig.json"),
    additionalProperties: true,
    skipTypeCheck: true,
    encodeRefs: false,
  }).createSchema("AgentEvent");
  // Code generators want a plain name.
  const schema = JSON.parse(JSON.stringify(generated).replaceAll("AgentResponse<unknown>", "AgentResponse"));
  const response = schema.definitions.AgentResponse;
  // It is `undefined` without an output schema, and JSON leaves that out.
  response.required = response.required.filter((name) => name !== "output");
  return schema;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(fromHere("../events.schema.json"), `${JSON.stringify(eventsSchema(), null, 2)}\n`);
}
