import type { TurnRequest, TurnResult } from "@understudy/core";

/** Where a conversation stands for a connection: in which of the vendor's sessions, and after which message. */
export interface Position {
  readonly sessionId: string | undefined;
  /** Unset until it has taken a turn. */
  readonly latest?: {
    readonly answer: string;
    readonly messageCount: number;
    readonly figures: string;
  };
}

/** Enough to tell two answers apart, and less than a transcript ever keeps. */
const COMPARED_CHARACTERS = 200;

export function positionBefore({ resume }: TurnRequest): Position {
  return { sessionId: resume?.id };
}

export function positionAfter({ history }: TurnRequest, { sessionId, sessionTotals, text }: TurnResult): Position {
  const answer = text.trim().slice(0, COMPARED_CHARACTERS);
  return { sessionId, latest: { answer, messageCount: history.length + 2, figures: figuresOf(sessionTotals) } };
}

/** Another process may have taken a turn in the same session meanwhile, which this one would know nothing of. */
export function continuesFrom({ sessionId, latest }: Position, { resume, history }: TurnRequest): boolean {
  if (resume?.id !== sessionId) return false;
  if (!resume || !latest) return true;
  const seenCount = history.length - resume.unseen.length;
  return (
    // A long transcript loses its oldest messages.
    seenCount <= latest.messageCount &&
    Boolean(history[seenCount - 1]?.text.includes(latest.answer)) &&
    figuresOf(resume.totals) === latest.figures
  );
}

function figuresOf(totals: TurnResult["sessionTotals"]): string {
  return String([totals?.costUsd, totals?.usage.inputTokens, totals?.usage.outputTokens]);
}
