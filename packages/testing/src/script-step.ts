export type Script<Input, Step> =
  readonly (string | Step)[] | ((input: Input, index: number) => string | Step | Promise<string | Step>);

export function checkScript(script: Script<never, unknown>): void {
  if (typeof script === "function" || (Array.isArray(script) && script.length > 0)) return;
  throw new TypeError('A script is a function, or a list of at least one reply such as ["Hello."].');
}

/** The step for the request at `index`. A list's last step repeats, and a string stands for its text. */
export async function stepOf<Input, Step extends { readonly text?: unknown }>(
  script: Script<Input, Step>,
  input: Input,
  index: number,
): Promise<Step> {
  const step = typeof script === "function" ? await script(input, index) : script[Math.min(index, script.length - 1)];
  if (step === undefined) throw new TypeError(`The script has no reply for request ${index + 1}.`);
  return typeof step === "string" ? ({ text: step } as Step) : step;
}

export function listOf<Item>(value: Item | readonly Item[] | undefined): readonly Item[] {
  return value === undefined ? [] : ([value].flat() as Item[]);
}
