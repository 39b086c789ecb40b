/** A program and its arguments. No shell ever reads them. */
export interface Command {
  readonly file: string;
  readonly args: readonly string[];
}

export function withArguments(command: Command, args: readonly string[]): Command {
  return { file: command.file, args: [...command.args, ...args] };
}
