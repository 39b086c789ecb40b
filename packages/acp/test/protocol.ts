import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv2020 } from "ajv/dist/2020.js";

const path = createRequire(import.meta.url).resolve("@agentclientprotocol/sdk/schema/v1/schema.json");
const { $defs } = JSON.parse(readFileSync(path, "utf8"));
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $id: "acp", $defs });

/** What is wrong, by the published schema, with the agent's messages. `sent` are the client's, to tell what each answers. */
export function schemaFaults(received, sent) {
  const methods = new Map(sent.filter(({ method }) => method).map(({ id, method }) => [id, method]));
  return received.flatMap((message) => {
    const method = message.method ?? methods.get(message.id);
    const isOfKind = (name) => $defs[name]["x-method"] === method && name.endsWith("Response") === !message.method;
    const name = message.error ? "Error" : Object.keys($defs).find(isOfKind);
    const isValid =
      message.jsonrpc === "2.0" &&
      ajv.validate(`acp#/$defs/${name}`, message.error ?? message.params ?? message.result);
    return isValid ? [] : [`${JSON.stringify(message)}: ${ajv.errorsText()}`];
  });
}
