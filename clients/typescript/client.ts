// The core on a WebSocket: it joins, replies, follows redirects and rejoins by itself.
import { Core, type CoreOptions } from './core';
import { type Contract, type JoinRequest, requestJoin, type Requirements } from './join';
import type { AnySchema, Draft } from './types';

export type ClientOptions = CoreOptions & {
  /** Where accounts have characters, only a new one needs it. */
  name?: string;
  /** The server. The default is where the page came from. */
  url?: string;
  /** From an earlier client, to be the same player. */
  credential?: string;
  /** From an OpenID Connect provider of the world's. It takes the place of a credential. */
  idToken?: string;
  /** The number of the one to play. The default is the credential's, or the one last played. */
  character?: number;
  /** Asks the scheduler for a contract. */
  requirements?: Requirements;
};

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 8000;
const QUEUE_POLL_MS = 1000;
const SILENCE_MS = 10000;

/** Whether a join that failed with this status could succeed later. 0 is no answer at all. */
function isPassing(status: number): boolean {
  return status === 0 || status === 408 || status === 429 || status >= 500;
}

export class Client<Schema extends AnySchema = AnySchema> extends Core<Schema> {
  /** A secret. Store it once playing, and give it to a later client to be the same player. */
  credential?: string;
  account = '';
  /** The number of the one that it plays; 0 until it has joined. */
  character = 0;
  /** The HTTP status of the last join if it failed, and otherwise 0. */
  joinStatus = 0;
  /** What the world has promised, if the client had requirements. */
  contract?: Contract;
  /** From 1 while it waits in a queue, and otherwise 0. */
  queuePosition = 0;

  private readonly request: JoinRequest;
  private url: string;
  private socket?: WebSocket;
  /** For the next attempt or, while there is a socket, for its silence. */
  private timer?: ReturnType<typeof setTimeout>;
  private stepTimer?: ReturnType<typeof setTimeout>;
  /** Rises with each attempt, so that a late answer to an earlier one is ignored. */
  private attempt = 0;
  private retryMs = FIRST_RETRY_MS;
  private inputsUnsent = false;
  private stepping = false;

  /** Starts joining once the caller has had the chance to add listeners. */
  constructor(options: ClientOptions) {
    super(options);
    if (!options.url && typeof location === 'undefined') throw new TypeError('outside a page, a client needs a url');
    const { name, idToken, character, requirements } = options;
    this.request = { name, id_token: idToken, character, requirements: requirements && { ...requirements } };
    this.url = new URL(options.url ?? location.href).origin;
    this.credential = options.credential;
    this.timer = setTimeout(() => this.join());
  }

  /** Busy frames hold timers up, so a frame takes the steps that it is about to draw. */
  override drawTick(nowMs?: number): number {
    this.keepStepping();
    return super.drawTick(nowMs);
  }

  override send<Name extends keyof Schema['inputs'] & string>(
    type: Name,
    value?: Draft<Schema['inputs'][Name]>,
  ): boolean {
    if (!super.send(type, value)) return false;
    this.inputsUnsent = true;
    queueMicrotask(() => this.inputsUnsent && this.sendReply());
    return true;
  }

  /** Leaves for good. The avatar stays for the grace period. */
  close(): void {
    if (this.inputsUnsent) this.sendReply();
    this.hangUp();
    this.end('idle');
  }

  /** A listener may close the client or the page, and unacknowledged mail comes again. */
  protected override acknowledgeMail(): void {
    this.sendReply();
    this.watchForSilence();
  }

  private async join(): Promise<void> {
    const attempt = ++this.attempt;
    // While rejoining it stays lost, with the reason, until the server lets it in.
    if (this.state === 'idle') this.restart();
    const result = await requestJoin(this.url, { ...this.request, credential: this.credential });
    if (attempt !== this.attempt) return;
    this.queuePosition = 'queue' in result ? result.position : 0;
    if ('status' in result) {
      this.joinStatus = result.status;
      // Requirements that were met once may go unmet while a region's mirrors are replaced.
      const mayPass = isPassing(result.status) || (result.status === 422 && this.contract);
      return this.fail(mayPass ? 'lost' : 'refused', result.reason);
    }
    this.joinStatus = 0;
    this.url = result.server;
    this.request.queue = 'queue' in result ? result.queue : undefined;
    if ('queue' in result) {
      this.timer = setTimeout(() => this.join(), QUEUE_POLL_MS);
      return;
    }
    // From now on it comes back to this world, and waits for nobody.
    const { latency_ms, pings, snapshot_rate } = this.request.requirements ?? {};
    if (result.contract) this.request.requirements = { latency_ms, pings, snapshot_rate };
    this.request.stay = true;
    this.contract = result.contract;
    this.credential = result.credential;
    this.account = result.account;
    this.character = result.character;
    // The credential holds both from now on, and outlasts the token.
    this.request.id_token = this.request.character = undefined;
    this.connect(result);
  }

  private connect({ token, url }: { token: Uint8Array; url: string }): void {
    this.hangUp();
    if (typeof WebSocket === 'undefined')
      return this.fail('refused', 'there is no WebSocket; use Node.js 22, or give Node.js 20 --experimental-websocket');
    let socket: WebSocket;
    try {
      socket = this.socket = new WebSocket(url);
    } catch (error) {
      return this.fail('refused', `cannot open ${url}: ${(error as Error).message}`);
    }
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => socket.send(token);
    socket.onmessage = ({ data }) => this.receive(new Uint8Array(data));
    socket.onclose = () => this.fail('lost', 'the connection closed');
    this.watchForSilence();
    this.restart();
  }

  /** Replies go out from here and not from a timer, since a background tab's timers crawl. */
  private receive(payload: Uint8Array): void {
    this.deliver(payload);
    if (this.state === 'idle') return; // A listener has closed it.
    if (this.state === 'refused') return this.hangUp();
    if (this.redirect) return this.connect(this.redirect);
    if (this.state === 'lost') return this.fail('lost', this.reason);
    if (this.state === 'playing') this.retryMs = FIRST_RETRY_MS;
    this.keepStepping();
    if (!this.replyIsDue) return;
    this.sendReply();
    this.watchForSilence();
  }

  private keepStepping(): void {
    // The game may ask for the tick while it makes a step.
    if (this.stepping) return;
    this.stepping = true;
    try {
      const waitMs = this.sendSteps();
      clearTimeout(this.stepTimer);
      if (waitMs !== undefined)
        this.stepTimer = setTimeout(() => this.keepStepping(), Math.ceil(waitMs));
    } finally {
      this.stepping = false;
    }
  }

  private sendReply(): void {
    this.inputsUnsent = false;
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(this.reply());
  }

  private watchForSilence(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.fail('lost', 'the server fell silent'), SILENCE_MS);
  }

  private fail(state: 'lost' | 'refused', reason: string): void {
    this.hangUp();
    if (state === 'lost') {
      // At random, so that a mirror's players do not all come back at once.
      this.timer = setTimeout(() => this.join(), this.retryMs * (0.5 + Math.random() / 2));
      this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
    }
    this.end(state, reason);
  }

  private hangUp(): void {
    this.attempt++;
    clearTimeout(this.timer);
    clearTimeout(this.stepTimer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}
