import { countOf, recordOf, recordsOf, textOf } from "@understudy/core/internal";
import type { WireFormat } from "../turn/wire-format.ts";

/** The key header and the model list that OpenAI's two APIs, and the servers that copy them, have in common. */
export const OPENAI_CONVENTIONS: Pick<WireFormat, "headers" | "modelsPath" | "readModels"> = {
  headers: (apiKey): Record<string, string> => (apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
  modelsPath: () => "/models",
  readModels: (page) => ({
    // Together's list is a bare array.
    models: recordsOf(Array.isArray(page) ? page : recordOf(page).data).flatMap((model) => {
      const id = textOf(model.id);
      const label = textOf(model.display_name ?? model.name);
      const context = model.context_length ?? model.context_window ?? model.max_context_length ?? model.max_model_len;
      return id ? { id, label, contextTokens: countOf(context) } : [];
    }),
  }),
};
