import type { AgentRequest } from "@understudy/core";
import { type DescribedMember, estimateTokens, type Order } from "./order.ts";

export interface ConfidenceRouterOptions {
  /** For local members when confidence is 0.7 or more. Default: each member's own model. */
  readonly fastModel?: string | undefined;
  /** For local members otherwise. Default: each member's own model. */
  readonly strongModel?: string | undefined;
  /** Below this confidence, cloud members go first. Default 0.35. */
  readonly threshold?: number | undefined;
  /** Words that suggest a hard task. Replaces the default list. */
  readonly cloudKeywords?: readonly string[] | undefined;
  /** Words that suggest an easy one. Replaces the default list. */
  readonly fastKeywords?: readonly string[] | undefined;
}

const CLOUD_KEYWORDS = ["refactor", "architect", "security audit", "multi-step"];
const FAST_KEYWORDS = ["translate", "summarize", "classify", "format", "explain"];
const STEP_WORDS = /\b(?:first|then|next|finally|step \d)\b/g;
const CODE = /```|\b(?:def|fn|function) \w{1,80}\(/;
const FAST_CONFIDENCE = 0.7;

/**
 * Local members first when the prompt looks easy, else cloud members first. The others stay in the chain as fallbacks.
 * It is a heuristic on length and English keywords, and calls no model.
 */
export function confidenceRouter(options: ConfidenceRouterOptions = {}): Order {
  const { fastModel, strongModel, threshold = 0.35 } = options;
  return (members, request) => {
    const confidence = confidenceIn(request, options);
    const preferred = confidence >= FAST_CONFIDENCE ? [fastModel, strongModel] : [strongModel];
    const models = preferred.filter((model) => model !== undefined);
    const local = members.filter(isLocal).map((member) => (models.length > 0 ? { ...member, models } : member));
    const cloud = members.filter((member) => !isLocal(member));
    return confidence >= threshold ? [...local, ...cloud] : [...cloud, ...local];
  };
}

function isLocal({ targets }: DescribedMember): boolean {
  return targets.length > 0 && targets.every(({ local }) => local);
}

/** How likely a local model is to do, starting from an even chance. */
function confidenceIn({ prompt, system }: AgentRequest<unknown>, options: ConfidenceRouterOptions): number {
  const { cloudKeywords = CLOUD_KEYWORDS, fastKeywords = FAST_KEYWORDS } = options;
  const text = prompt.toLowerCase();
  const count = (keywords: readonly string[]): number =>
    keywords.filter((word) => startsAWord(text, word.toLowerCase())).length;
  const tokens = estimateTokens(prompt);
  // In hundredths, so that a sum lands exactly on a threshold.
  const points = [
    50,
    -30 * count(cloudKeywords),
    20 * count(fastKeywords),
    tokens <= 50 ? 20 : 0,
    tokens > 200 ? -10 : 0,
    tokens > 1000 ? -15 : 0,
    text.split("?", 4).length > 3 ? -15 : 0,
    CODE.test(text) ? -10 : 0,
    new Set(text.match(STEP_WORDS)).size >= 2 ? -20 : 0,
    estimateTokens(system) > 500 ? -10 : 0,
  ];
  return points.reduce((sum, value) => sum + value) / 100;
}

/** "format" is in "formatting", but not in "information". */
function startsAWord(text: string, keyword: string): boolean {
  for (let at = text.indexOf(keyword); at !== -1; at = text.indexOf(keyword, at + 1)) {
    if (!/[a-z]/.test(text.charAt(at - 1))) return true;
  }
  return false;
}
