import type { ToolAction } from "@understudy/core";
import { type Fields, recordOf, stringOf } from "@understudy/core/internal";
import { patchAction } from "./patch-action.ts";
import { type CurrentText, unifiedDiff } from "./unified-diff.ts";

/** The CLIs' own tools, by lower-case name. They borrow each other's names, and mean the same by them. */
const TOOL_NAMES: readonly (readonly [ToolAction["kind"], readonly string[]])[] = [
  ["read", ["read", "read_file", "read_many_files", "readmediafile", "view", "zoom_image"]],
  ["search", ["grep", "grep_search", "rg", "glob", "list_dir", "list_directory", "tool_search", "search_tool"]],
  ["search", ["websearch", "web_search", "google_web_search"]],
  ["edit", ["write", "write_file", "create", "edit", "replace", "search_replace", "apply_patch"]],
  ["edit", ["notebookedit", "notebook_edit"]],
  ["shell", ["bash", "powershell", "shell", "run_shell_command", "run_terminal_command", "monitor"]],
  ["fetch", ["webfetch", "web_fetch", "fetchurl"]],
];
const KINDS = new Map(TOOL_NAMES.flatMap(([kind, names]) => names.map((name) => [name, kind] as const)));

const PATH_KEYS = ["file_path", "filePath", "path", "target_file", "notebook_path", "dir_path", "target_directory"];

export function kindOfTool(name: string): ToolAction["kind"] | undefined {
  return KINDS.get(name.toLowerCase());
}

/** What a call of a CLI's own tool does. Without `current`, a diff shows only the text that the call itself holds. */
export function toolAction(name: string, input: unknown, current?: CurrentText): ToolAction {
  return actionOfKind(kindOfTool(name) ?? "other", input, current);
}

export function actionOfKind(kind: ToolAction["kind"], input: unknown, current?: CurrentText): ToolAction {
  const fields = recordOf(input);
  if (kind === "other" || kind === "fetch") return { kind };
  if (kind === "shell") {
    const command = firstText(fields, ["command"]);
    return command === undefined ? { kind } : { kind, command };
  }
  const patch = kind === "edit" ? (stringOf(input) ?? firstText(fields, ["patchText", "patch", "input"])) : undefined;
  if (patch !== undefined) return patchAction(patch, current);
  const path = firstText(fields, PATH_KEYS);
  if (path === undefined) return { kind };
  const diff = kind === "edit" ? diffOf(path, fields, current?.(path)) : undefined;
  return diff === undefined ? { kind, paths: [path] } : { kind, paths: [path], diff };
}

function diffOf(path: string, fields: Fields, file: string | undefined): string | undefined {
  const content = firstText(fields, ["content", "file_text"]);
  if (content !== undefined)
    return unifiedDiff(path, file, fields.mode === "append" ? (file ?? "") + content : content);
  const before = firstText(fields, ["old_string", "oldString", "old_str"]);
  const after = firstText(fields, ["new_string", "newString", "new_str"]);
  if (before === undefined || after === undefined) return undefined;
  if (before === "") return unifiedDiff(path, file, after);
  if (!file?.includes(before)) return unifiedDiff(path, `${before}\n`, `${after}\n`);
  const isEverywhere = (fields.replace_all ?? fields.replaceAll ?? fields.allow_multiple) === true;
  return unifiedDiff(path, file, isEverywhere ? file.split(before).join(after) : file.replace(before, () => after));
}

function firstText(fields: Fields, keys: readonly string[]): string | undefined {
  return keys.map((key) => fields[key]).find((value) => typeof value === "string");
}
