// POST /v1/join.

/** What a player needs of a world. docs/steering.md describes each. */
export type Requirements = {
  latency_ms?: number;
  /** Milliseconds to each region. With `latency_ms`, the client measures them if they are left out. */
  pings?: Record<string, number>;
  bandwidth?: number;
  snapshot_rate?: number;
  game?: string;
  genre?: string;
  difficulty?: string;
  min_players?: number;
  friends?: string[];
  reservation?: string;
};

export type Contract = { region: string; latency_ms: number | null; log_ms: number; snapshot_rate: number; bandwidth: number };

export type JoinRequest = {
  name?: string;
  credential?: string;
  id_token?: string;
  character?: number;
  requirements?: Requirements;
  queue?: string;
  stay?: boolean;
};

/** `server` is the one that answered, which may be another world than the one that was asked. */
export type Admission = {
  server: string;
  token: Uint8Array;
  url: string;
  credential: string;
  account: string;
  character: number;
  contract?: Contract;
};

export type Queued = { server: string; queue: string; position: number; reason: string };

/** `status` is 0 if there was no answer. */
export type JoinFailure = { status: number; reason: string };

type Answer = Omit<Queued, 'server'> & {
  connect_token: string;
  websocket_url: string;
  credential: string;
  account: string;
  character: number;
  contract?: Contract;
  error?: string;
};

const PATIENCE_MS = 10000;
const PING_PATIENCE_MS = 2000;

/** The best of a few, since the first also opens the connection. */
async function ping(url: string): Promise<number> {
  let best = Infinity;
  for (let turn = 0; turn < 3; turn++) {
    const began = performance.now();
    await (await fetch(url, { signal: AbortSignal.timeout(PING_PATIENCE_MS) })).text();
    best = Math.min(best, performance.now() - began);
  }
  return Math.round(best);
}

/** Regions that do not answer are left out. */
async function measurePings(server: string): Promise<Record<string, number>> {
  const response = await fetch(new URL('/v1/regions', server), { signal: AbortSignal.timeout(PATIENCE_MS) });
  const { regions }: { regions: Record<string, { ping_url: string }> } = await response.json();
  const pings: Record<string, number> = {};
  await Promise.allSettled(Object.entries(regions).map(async ([name, { ping_url }]) => (pings[name] = await ping(ping_url))));
  if (!Object.keys(pings).length) throw new Error('no region answers');
  return pings;
}

export async function requestJoin(server: string, request: JoinRequest): Promise<Admission | Queued | JoinFailure> {
  let status = 0;
  try {
    const { stay, ...body } = request;
    const { requirements } = body;
    if (requirements?.latency_ms) requirements.pings ??= await measurePings(server);
    const response = await fetch(new URL(stay && requirements ? '/v1/join?matched=1' : '/v1/join', server), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (!response.ok) status = response.status;
    const answer: Answer = await response.json();
    if (!response.ok) return { status, reason: answer.error ?? `the server answered ${status}` };
    if (response.redirected) server = new URL(response.url).origin;
    if (response.status === 202) return { server, queue: answer.queue, position: answer.position, reason: answer.reason };
    return {
      server,
      token: Uint8Array.from(atob(answer.connect_token), (letter) => letter.charCodeAt(0)),
      url: answer.websocket_url,
      credential: answer.credential,
      account: answer.account,
      character: answer.character,
      contract: answer.contract,
    };
  } catch {
    return { status, reason: status ? `the server answered ${status}` : `cannot reach ${server}` };
  }
}
