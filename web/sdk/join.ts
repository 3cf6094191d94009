// POST /v1/join.

export type Admission = { token: Uint8Array; url: string; credential: string; account: string };

/** `status` is 0 if there was no answer. */
export type JoinFailure = { status: number; reason: string };

type Answer = {
  connect_token: string;
  websocket_url: string;
  credential: string;
  account: string;
  error?: string;
};

const PATIENCE_MS = 10000;

export async function requestJoin(
  server: string,
  request: { name: string; credential?: string },
): Promise<Admission | JoinFailure> {
  let status = 0;
  try {
    const response = await fetch(new URL('/v1/join', server), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (!response.ok) status = response.status;
    const answer: Answer = await response.json();
    if (!response.ok) return { status, reason: answer.error ?? `the server answered ${status}` };
    return {
      token: Uint8Array.from(atob(answer.connect_token), (letter) => letter.charCodeAt(0)),
      url: answer.websocket_url,
      credential: answer.credential,
      account: answer.account,
    };
  } catch {
    return { status, reason: status ? `the server answered ${status}` : `cannot reach ${server}` };
  }
}
