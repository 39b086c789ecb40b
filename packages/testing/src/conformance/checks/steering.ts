import { ensure, ensureEqual } from "../check.ts";
import type { Trial } from "../trial.ts";
import { responseOf, takeTurn } from "../turn.ts";

const MESSAGE = "One more thing: use the blue paint.";

/** The message comes while the model is working, from an iterable that never ends. */
export async function takesSteering(trial: Trial): Promise<undefined> {
  const asked = trial.server.nextRequest();
  async function* steering(): AsyncGenerator<string> {
    await asked;
    yield MESSAGE;
    await new Promise(() => {});
  }
  const first = trial.supports.files ? { call: { shell: "echo painting" } } : { text: "Painting." };
  const turn = await takeTurn(trial, [{ ...first, delayMs: 200 }, "Done."], { steering: steering() });
  const response = responseOf(turn);
  const times = JSON.stringify(turn.requests.at(-1)?.body ?? {}).split(MESSAGE).length - 1;
  ensure(times > 0, "The steering message did not reach the model before the run ended.");
  ensureEqual(times, 1, "The number of times that the model got the steering message");
  ensureEqual(response.text, "Done.", "The answer");
}
