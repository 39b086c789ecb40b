import type { Command } from "commander";

/** Moves a prompt such as "- fix this" or "--help is broken" behind `--`: no flag's name has a space in it. */
export function protectPrompt(args: readonly string[], program: Command): readonly string[] {
  if (args.includes("--")) return args;
  const run = program.commands.find((command) => command.name() === "run");
  const takesValue = [...program.options, ...(run?.options ?? [])].flatMap(({ long, required }) =>
    required ? long : [],
  );
  const index = args.findIndex((arg, at) => /^-[^=\s]*\s/.test(arg) && !takesValue.includes(args[at - 1]));
  return index === -1 ? args : [...args.toSpliced(index, 1), "--", ...args.slice(index, index + 1)];
}
