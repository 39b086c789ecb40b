import { stripVTControlCharacters } from "node:util";

/** Control characters other than tab and newline, and those that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Text that cannot move the cursor, retitle the window or write to the clipboard. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, "");
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** The text with each such character written as its escape, for where leaving one out could mislead. */
export function spelledOut(text: string): string {
  return text.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
