import { styleText } from "node:util";
import { printable, printableJson } from "./printable.ts";

export type Tone = "dim" | "bold" | "green" | "yellow" | "red";

// All output passes through here, so nothing that a model or a vendor wrote can control the terminal.

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value)}\n`);
}

/** A line on stderr, coloured only on a terminal that takes colour and without `NO_COLOR`. */
export function note(text: string, tone?: Tone): void {
  process.stderr.write(`${paint(printable(text), tone)}\n`);
}

export function paint(text: string, tone: Tone | undefined): string {
  const hasColors = process.stderr.isTTY && process.stderr.hasColors();
  return tone && hasColors ? styleText(tone, text, { validateStream: false }) : text;
}
