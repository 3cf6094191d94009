// The routes under /v1/puzzles/, as far as the pages use them.
import type { Kind } from './rules';

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** With a body it is a POST. Throws a Refusal, whose status is 0 if the server is out of reach. */
export async function ask<Answer>(path: string, key: string, body?: object): Promise<Answer> {
  const response = await fetch(`/v1/puzzles/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: key ? { authorization: `Bearer ${key}` } : {},
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, 'The server cannot be reached.');
  });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

export function messageOf(problem: unknown): string {
  const text = problem instanceof Error ? problem.message : String(problem);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export interface Offer {
  attempt: string;
  kind: Kind;
  board: string;
  name: string | null;
  level: number;
  caps: Record<string, number>;
  notice?: string;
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
}

export interface Solution {
  solvable: boolean | null;
  length: number | null;
  solution: string[] | null;
}

export interface Analysis extends Solution {
  id: string;
  first_moves: { move: string; wins: boolean | null; length: number | null }[] | null;
  edits: { cell: string; change: string; solvable: boolean | null; length: number | null }[] | null;
  within_caps?: Solution;
  in_catalog: Entry | null;
  [metric: string]: unknown;
}
