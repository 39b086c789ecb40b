import type { RuntimeId } from "@understudy/core/catalog";
import type { PresetId } from "@understudy/runtime-openai-compat";

type BuiltInName =
  RuntimeId | `${"anthropic" | "openai" | "gemini" | "qwen"}_api` | Exclude<PresetId, "openai" | "qwen">;

/** A runtime's id. The built-in ones complete in an editor, and an alias or an id of your own is as good. */
export type RuntimeName = BuiltInName | (string & {});

/** Every way to leave one letter out of `Name`, or to swap two that are side by side. */
type Typos<Name, Before extends string = ""> = Name extends `${infer First}${infer Second}${infer Rest}`
  ? `${Before}${Second}${Rest}` | `${Before}${Second}${First}${Rest}` | Typos<`${Second}${Rest}`, `${Before}${First}`>
  : Before;

/** The environment can define any id, so the compiler refuses only a literal that is a typo of a built-in one. */
export type CheckedName<Id extends string> = Id extends unknown
  ? Lowercase<Id> extends Exclude<Typos<BuiltInName>, BuiltInName>
    ? BuiltInName
    : Id
  : never;
