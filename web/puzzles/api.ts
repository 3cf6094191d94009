// The routes under /v1/puzzles/, as far as the pages use them.
import type { Kind } from './rules';

/** Longer than any search of the server's. */
const PATIENCE_MS = 12_000;

export class Refusal extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    message: string,
    /** How the attempt had ended already. */
    readonly result?: Result,
    /** The pack, or today's puzzle, is solved. */
    readonly isFinished = false,
  ) {
    super(message);
  }
}

export const isRefusal = (problem: unknown, ...statuses: number[]): problem is Refusal =>
  problem instanceof Refusal && statuses.includes(problem.status);

/** With a body it is a POST. Throws a Refusal. */
export async function ask<Answer>(path: string, key: string, body?: object): Promise<Answer> {
  if (/[^ -~]/.test(key)) throw new Refusal(401, 'That key has characters that no key has.');
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`/v1/puzzles/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: key ? { authorization: `Bearer ${key}` } : {},
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  /* Without `error`, the answer is a proxy's, and its status says nothing of the request. */
  if (response && typeof answer?.error === 'string') throw new Refusal(response.status, answer.error, answer.result, answer.finished);
  if (signal.aborted) throw new Refusal(0, 'The server does not answer.');
  throw new Refusal(0, `The server cannot be reached${response ? ` (${response.status})` : ''}.`);
}

/** The same with a key at hand. */
export type Asker = <Answer>(path: string, body?: object) => Promise<Answer>;

export function messageOf(problem: unknown): string {
  const text = problem instanceof Error ? problem.message : String(problem);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export interface Puzzle {
  id: string;
  kind: Kind;
  board: string;
  name: string | null;
  level: number;
  caps: Record<string, number>;
}

export interface Offer extends Puzzle {
  attempt: string;
  rated: boolean;
  wanted_level?: number;
  pack?: string;
  place?: number;
  places?: number;
  day?: string;
}

export interface Pack {
  name: string;
  puzzles: { id: string; name: string; level: number; solved: boolean }[];
}

export interface Calendar {
  today: string;
  days: { day: string; id: string; name: string; level: number }[];
}

export interface Result {
  solved: boolean;
  length: number;
  optimum: number;
  score: number;
  rating: number;
  rating_change: number;
}

export interface Hint {
  solvable: boolean | null;
  length: number | null;
  piece?: string;
  direction?: string;
  move?: string;
  help: number;
}

export interface Standing {
  rating: number;
  deviation: number;
  level: number;
  solved: number;
  attempts: (Offer & Partial<Result> & { outcome: string })[];
}

export interface Entry {
  id: string;
  board: string;
  name: string;
  caps: string;
  level: number;
  rating: number;
  served: number;
  ended: number;
  solved: number;
  designed: boolean;
  retired: boolean;
}

/** A board, solved and graded. */
export interface Report {
  solvable: boolean | null;
  length: number | null;
  solution: string[] | null;
  first_moves: { move: string; wins: boolean | null; length: number | null }[] | null;
  edits: { cell: string; change: string; solvable: boolean | null; length: number | null }[] | null;
  [metric: string]: unknown;
}

export interface Analysis extends Report {
  within_caps?: Report;
  in_catalog: Entry | null;
}
