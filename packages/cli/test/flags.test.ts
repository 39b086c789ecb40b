import type { Command } from "commander";
import { expect, test } from "vitest";
import { buildProgram } from "../src/program.ts";

const program = buildProgram(async () => {});
const withChildren = (command: Command): Command[] => [command, ...command.commands.flatMap(withChildren)];
const pathOf = (command: Command): string => `${command.parent ? pathOf(command.parent) : ""} ${command.name()}`.trim();

function section(command: Command) {
  const help = command.createHelp();
  const title = [pathOf(command), ...command.registeredArguments.map(operandOf)].join(" ");
  const rows = command.options.map((option) => `| \`${option.flags}\` | ${cell(help.optionDescription(option))} |\n`);
  const table = rows.length > 0 ? `\n| Flag | Meaning |\n|---|---|\n${rows.join("")}` : "";
  const summary = command.description().replace(/^./, (first) => first.toUpperCase());
  return `## \`${title}\`\n\n${summary.replace(/\.?$/, ".")}\n${table}`;
}

const cell = (text: string) => text.replaceAll("<", "&lt;");

function operandOf(operand: Command["registeredArguments"][number]) {
  const name = `${operand.name()}${operand.variadic ? "..." : ""}`;
  return operand.required ? `<${name}>` : `[${name}]`;
}

// The page is the reference and the frozen interface at once. Add to it freely; never remove from it.
test("the commands and flags are as docs/api reports them", async () => {
  const intro = "Generated from the source by `npm run docs`. A test fails when the command differs from this page.";
  const page = ["# @understudy/cli\n", `${intro}\n`, ...withChildren(program).map(section)].join("\n");
  await expect(page).toMatchFileSnapshot("../../../docs/api/cli.md");
});

test.each(
  withChildren(program)
    .filter((command) => command.commands.length === 0 || !command.parent)
    .map((command) => [pathOf(command), command] as const),
)("the help of %s has an example of it", (path, command) => {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.split("Examples:")[1]).toContain(path);
});
