// The admin routes that the console uses. docs/openapi.yaml describes them.

/** Least x, least y, greatest x, greatest y. */
export type Rectangle = [number, number, number, number];

/** Column, row, players and entities. */
export type Cell = [number, number, number, number];

/** The last number of each box says what it blocks. */
export interface Land {
  bounds: [...Rectangle, number];
  boxes: [...Rectangle, number][];
}

export interface Area {
  name: string;
  lasting: boolean;
  /** The shard that has it whenever it has no zone of its own. */
  shared_shard: number | null;
  players: number;
  entities: number;
  cells: Cell[];
}

export interface Shard {
  id: number;
  role: 'home' | 'zone' | 'instance' | 'directory';
  /** Of a zone: its lasting area, or * if areas share it. Null for the open world. */
  area: string | null;
  region: Rectangle;
  node: number;
  closing: boolean;
  full: boolean;
  players: number;
  entities: number;
  tick_ms: number;
  load: number;
  expected: number;
}

export interface Server {
  id: number;
  role: 'node' | 'mirror';
  state: string;
  silent: boolean;
  hoster: string | null;
  load: number;
  cpu: number;
  memory_bytes: number;
  shards?: number;
  players?: number;
  capacity?: number;
  bytes_per_second?: number;
  shed_percent?: number;
}

export interface Steering {
  world: string;
  steering: boolean;
  takes_guests: boolean;
  has_puzzles: boolean;
  ahead_seconds: number;
  shards: Shard[];
  servers: Server[];
  hosters: { name: string; region: string; price: number; capacity: number; servers: number; offer: number; state: string }[];
  contracts: { open: number; too_slow: number; too_far: number; held: number; latency_ms: number; queued: number };
  reservations: { name: string; region: string; players: number; taken: number; from: string; until: string }[];
  events: { name: string; region: string; players: number; from: string; until: string; x?: number; y?: number }[];
  regions: { name: string; players: number; expected: number; forecast: string; log_ms: number | null }[];
  holds: { shard: number; keeps: 'apart' | 'together' | 'in_place'; author: string; until: string }[];
  microseconds: { mirror_player: number; shard_player: number };
  actions: { time: string; author: string; action: string; reason: string }[];
  history: { time: number; players: number; expected: number; capacity: number }[];
  areas: Area[];
  map: { bounds: Rectangle; side: number; cells: Cell[] };
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const PATIENCE_MS = 10_000;

/** A header holds only bytes, and no control characters, whatever was typed. */
function asHeader(text: string): string {
  return String.fromCharCode(...new TextEncoder().encode(text.replace(/\p{Cc}/gu, ' ')));
}

/** With a body it is a POST, which may take as long as it needs. */
export async function ask<Answer>(path: string, body?: object, method = body ? 'POST' : 'GET'): Promise<Answer> {
  const response = await fetch(`/v1/${path}`, {
    method,
    headers: { authorization: asHeader(`Bearer ${sessionStorage.adminKey}`) },
    body: body && JSON.stringify(body),
    signal: body ? undefined : AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.ok) return response.json();
  // A proxy's own error page is no JSON.
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, error ?? `the server answered ${response.status}`);
}
