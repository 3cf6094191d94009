// A client with no transport and no timers: payloads in, replies out. It follows clients/c.
import { ACK_WINDOW, Acks } from './acks';
import { TickClock } from './clock';
import { isAfter, unwrap16 } from './counters';
import { decode } from './decode';
import type { Entity } from './entity';
import { findUnmetExpectation } from './expects';
import { type Geometry, readGeometry, readOpenings } from './geometry';
import { Inputs } from './inputs';
import { Listeners } from './listeners';
import { readPatch } from './patch';
import { MAX_PREDICTED_WORDS, type Predicted, Prediction, type Step } from './prediction';
import { check, Malformed, Reader } from './reader';
import { readPast, readSchema, readType, type Type } from './schema';
import { Stepper } from './stepper';
import { Stream } from './stream';
import type { AnySchema, Draft } from './types';
import { View } from './view';
import { Writer } from './writer';

const PROTOCOL_VERSION = 2;
const TOKEN_BYTES = 2048;
const NOTICE = { welcome: 0, mail: 1, nearby: 2, section: 3, redirect: 4, close: 5, area: 6, release: 7 };
const SNAPSHOT_HAS = { segment: 1, own: 2 };
/** The other flags count the avatar's changes of area. */
const VISIT_SHIFT = 2;
const MAX_AREA_NAME = 127;
const WELCOME = { rewinds: 1, predicts: 2, hasPast: 4 };

/** After `lost`, joining again may help. After `refused`, it would not. */
export type State = 'idle' | 'connecting' | 'playing' | 'lost' | 'refused';

export type CoreOptions = {
  /** What this program needs of the server's schema. `throng schema` generates the full list. */
  expects?: string;
  /** How far behind the newest tick entities are drawn. The default is 2.5, and the most is 12. */
  delayTicks?: number;
  /** The time in milliseconds. The default is `performance.now`. */
  now?: () => number;
};

type NameOf<Types> = keyof Types & string;

/** What starts afresh with each connection. */
class Link {
  welcomed = false;
  beat = 0;
  repliedBeat = -1;
  /** Payloads since the last reply. */
  unanswered = 0;
  hasNewMail = false;
  redirect?: { token: Uint8Array; url: string };
  /** With that, to the next connection. */
  handsViewOn = false;
  hasEarlierView = false;
  /** The one that the geometry is for. */
  visit = 0;
  /** By hash, with their doors shut. A connection is sent each once. */
  readonly maps = new Map<string, Geometry>();
  readonly acks = new Acks();
  readonly stream = new Stream();
}

export class Core<Schema extends AnySchema = AnySchema> {
  state: State = 'idle';
  /** Why it was lost or refused. */
  reason = '';
  /** These are zero or undefined until it first plays. */
  avatar = 0n;
  tick = 0;
  tickSeconds = 0;
  /** That of the avatar's area. Another takes its place when the area or a door changes. */
  geometry?: Geometry;
  /** The name of that area; empty for the open world. */
  area = '';

  private readonly now: () => number;
  private readonly clock: TickClock;
  private readonly expects: string;
  private readonly listeners = new Listeners();
  private readonly inputs = new Inputs();
  private link = new Link();
  private types: Type[] = [];
  private schemaBytes = '';
  private generation = 0;
  private view?: View;
  private lastMail = 0;
  private rewinds = false;
  private prediction?: Prediction;
  private stepper?: Stepper;

  constructor({ expects = '', delayTicks = 2.5, now = () => performance.now() }: CoreOptions = {}) {
    if (!(delayTicks >= 0 && delayTicks <= 12))
      throw new RangeError(`delayTicks is ${delayTicks}; use 0 to 12`);
    this.expects = expects;
    this.clock = new TickClock(delayTicks);
    this.now = now;
  }

  // Playing. Each `on` method returns a function that removes the listener.

  /** The entity, if it is in view and of this type. */
  get<Name extends NameOf<Schema['entities']>>(
    type: Name,
    id: bigint,
  ): Entity<Schema['entities'][Name]> | undefined {
    const entity: Entity<unknown> | undefined = this.view?.byId.get(id);
    return entity?.type === type ? (entity as Entity<Schema['entities'][Name]>) : undefined;
  }

  /** The entities in view, of one type or of all. */
  all(): Entity[];
  all<Name extends NameOf<Schema['entities']>>(type: Name): Entity<Schema['entities'][Name]>[];
  all(type?: string): Entity<unknown>[] {
    return [...(this.view?.byId.values() ?? [])].filter((each) => !type || each.type === type);
  }

  onEnter<Name extends NameOf<Schema['entities']>>(
    type: Name,
    listener: (entity: Entity<Schema['entities'][Name]>) => void,
  ): () => void {
    return this.listeners.add(`enter ${type}`, listener);
  }

  onLeave<Name extends NameOf<Schema['entities']>>(
    type: Name,
    listener: (entity: Entity<Schema['entities'][Name]>) => void,
  ): () => void {
    return this.listeners.add(`leave ${type}`, listener);
  }

  onEvent<Name extends NameOf<Schema['events']>>(
    type: Name,
    listener: (event: Schema['events'][Name]) => void,
  ): () => void {
    return this.listeners.add(`event ${type}`, listener);
  }

  /** Called when `geometry` has been replaced: on joining, in another area, and for a door. */
  onMap(listener: (geometry: Geometry) => void): () => void {
    return this.listeners.add('map', listener);
  }

  onState(listener: (state: State) => void): () => void {
    return this.listeners.add('state', listener);
  }

  /**
   * Queues an input. False before the first welcome, if 256 are still unapplied, or if it is a step
   * and a second's worth of those are. Throws a RangeError if the server has no such input, or if a
   * value does not fit.
   */
  send<Name extends NameOf<Schema['inputs']>>(
    type: Name,
    value?: Draft<Schema['inputs'][Name]>,
  ): boolean {
    if (!this.view) return false;
    const found = this.types.find((each) => each.role === 'input' && each.root.name === type);
    if (!found) throw new RangeError(`the server takes no input named ${type}`);
    const prediction = found === this.prediction?.input ? this.prediction : undefined;
    if (prediction?.isBlocked(this.inputs.unapplied(found).length)) return false;
    const nowMs = this.now();
    const seenTick = this.rewinds ? this.clock.drawTick(nowMs) : undefined;
    const sent = this.inputs.add(found, value, nowMs, seenTick);
    if (sent && this.stepper) prediction?.advance(this.stepper.step, sent.value, nowMs);
    return sent !== undefined;
  }

  // Time and prediction.

  /** The tick to draw now, with its fraction: give it to `poseAt`. */
  drawTick(nowMs = this.now()): number {
    return this.clock.drawTick(nowMs);
  }

  /** The tick that the server is at, if the link takes as long each way. */
  serverTick(nowMs = this.now()): number {
    return this.clock.at(nowMs + this.latencyMs / 2);
  }

  /** From sending an input to seeing it applied, lately. 0 until one has been. */
  get latencyMs(): number {
    return this.clock.latencyMs;
  }

  /**
   * Sends what `read` gives as an input once a tick, and shows its effect at once: the avatar's
   * `poseAt` then follows `step`. `type` is the input that `predict` names in world.yaml.
   */
  predict<Name extends NameOf<Schema['inputs']>, Avatar extends Predicted = Predicted>(
    type: Name,
    read: () => Draft<Schema['inputs'][Name]>,
    step: Step<Avatar, Schema['inputs'][Name]>,
  ): void {
    const stepper = new Stepper(type, read, step as Step, this.inputs, this.clock);
    const unmet = this.view && stepper.findUnmet(this.prediction);
    if (unmet) throw new RangeError(unmet);
    this.stepper = stepper;
  }

  /** How often a snapshot has shown the predicted position wrong, by a centimetre or more. */
  get corrections(): number {
    return this.stepper?.corrections ?? 0;
  }

  /** The avatar's predicted fields, after every input sent so far. */
  get predicted(): Readonly<Predicted> | undefined {
    return this.prediction?.state;
  }

  // For a transport.

  /** Sends the steps that are due, and returns the milliseconds until the next, if any will be. */
  sendSteps(): number | undefined {
    const { prediction, stepper } = this;
    if (!prediction?.state || !stepper || this.state !== 'playing') return undefined;
    const send = (): boolean =>
      this.send<string>(stepper.type, stepper.read() as Draft<Schema['inputs'][string]>);
    return stepper.sendDue(prediction, this.now(), send);
  }

  /** Call for each new connection. */
  restart(): void {
    const former = this.link;
    this.link = new Link();
    this.link.hasEarlierView = former.handsViewOn && (former.welcomed || former.hasEarlierView);
    this.setState('connecting');
    this.listeners.flush();
  }

  deliver(payload: Uint8Array): void {
    if (!this.isOpen()) return;
    try {
      this.readSnapshot(new Reader(payload));
      if (this.link.hasNewMail) this.acknowledgeMail?.();
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      // It may have been applied in part, so nothing that follows can be trusted.
      this.setState('lost', 'the server sent a snapshot that cannot be read');
    }
    this.listeners.flush();
  }

  /** True once a beat; and sooner for mail, or if payloads would slip out of what a reply covers. */
  get replyIsDue(): boolean {
    const { unanswered, beat, repliedBeat, hasNewMail } = this.link;
    return hasNewMail || unanswered >= (beat === repliedBeat ? ACK_WINDOW / 2 : 1);
  }

  /** The payload to send now. */
  reply(): Uint8Array<ArrayBuffer> {
    const { link } = this;
    const reply = new Writer();
    reply.u8(link.acks.heard ? 1 : 0);
    reply.u16(link.acks.newest);
    reply.u32(link.acks.earlier);
    reply.u32(link.stream.offset);
    if (link.welcomed) this.inputs.write(reply);
    link.unanswered = 0;
    link.hasNewMail = false;
    link.repliedBeat = link.beat;
    return Uint8Array.from(reply.bytes);
  }

  /** A mirror that the server would rather you used. */
  get redirect(): { token: Uint8Array; url: string } | undefined {
    return this.link.redirect;
  }

  /** Call when the connection ends. */
  end(state: 'idle' | 'lost' | 'refused', reason = ''): void {
    this.setState(state, reason);
    this.listeners.flush();
  }

  /** Called when mail has come, before any listener hears of it. */
  protected acknowledgeMail?(): void;

  protected isOpen(): boolean {
    return this.state === 'connecting' || this.state === 'playing';
  }

  private setState(state: State, reason = ''): void {
    if (state !== this.state) this.listeners.post('state', state);
    this.state = state;
    this.reason = reason;
  }

  private readSnapshot(input: Reader): void {
    const { link } = this;
    const flags = input.u8();
    const sequence = input.u16();
    const beat = unwrap16(input.u16(), link.beat);
    const tick = input.u32();
    const lastInput = input.u16();
    const own = flags & SNAPSHOT_HAS.own ? new Uint32Array(1 + MAX_PREDICTED_WORDS) : undefined;
    if (own) readPatch(input, own);
    // An overtaken snapshot counts as lost, so that state only ever moves forwards.
    const fresh = !link.acks.has(sequence) && !(link.acks.heard && isAfter(link.beat, beat));
    if (fresh && beat !== link.beat) {
      this.view?.advance(link.beat, beat);
      link.beat = beat;
    }
    link.unanswered++;
    if (flags & SNAPSHOT_HAS.segment) link.stream.readSegment(input);
    for (let notice; this.isOpen() && (notice = link.stream.takeNotice());) this.readNotice(notice);
    if (!fresh || !this.isOpen()) return;
    if (link.welcomed) this.takeProgress(tick, lastInput);
    if (input.left) this.readSections(input, beat, false);
    link.acks.add(sequence);
    if (!link.welcomed || !this.prediction) return;
    // Nothing can be predicted in an area whose map is still on its way.
    if (flags >> VISIT_SHIFT !== link.visit) this.prediction.state = undefined;
    else if (own)
      this.stepper?.reconcile(this.prediction, own, this.now(), this.view?.byId.get(this.avatar));
  }

  private takeProgress(tick: number, lastInput: number): void {
    const nowMs = this.now();
    this.tick += Math.max(0, (tick - this.tick) | 0);
    if (this.view) this.view.timing.tick = this.tick;
    this.clock.observe(this.tick, this.tickSeconds, nowMs);
    const applied = this.inputs.applied(unwrap16(lastInput, this.inputs.first));
    if (applied) this.clock.observeLatency(nowMs - applied.sentMs);
  }

  private readSections(input: Reader, beat: number, streamed: boolean): void {
    check(this.link.welcomed);
    this.view?.read(input, { beat, streamed });
  }

  /** Skips kinds that come from a newer server. */
  private readNotice(input: Reader): void {
    switch (input.u8()) {
      case NOTICE.welcome:
        return this.readWelcome(input, false);
      case NOTICE.release:
        return this.readWelcome(input, true);
      case NOTICE.mail:
        return this.readMail(input);
      case NOTICE.nearby:
        return this.readEvent(input);
      case NOTICE.section:
        return this.readSections(input, unwrap16(input.u16(), this.link.beat), true);
      case NOTICE.redirect:
        this.link.redirect = { token: input.span(TOKEN_BYTES).slice(), url: input.text() };
        this.link.handsViewOn = input.left > 0 && input.u8() !== 0;
        return;
      case NOTICE.area:
        check(this.link.maps.size > 0);
        return this.readArea(input);
      case NOTICE.close:
        return this.setState(input.u8() ? 'lost' : 'refused', input.text());
    }
  }

  private readWelcome(input: Reader, isRelease: boolean): void {
    check(this.link.welcomed === isRelease);
    const version = input.count();
    if (version !== PROTOCOL_VERSION) {
      const versions = `protocol ${version} and this client ${PROTOCOL_VERSION}`;
      return this.setState('refused', `the server speaks ${versions}; update the older one`);
    }
    const avatar = input.id();
    const lastInput = input.u32();
    const tick = Number(input.id());
    const tickSeconds = input.count() / 1e6;
    const schema = input.blob();
    const types = readSchema(new Reader(schema));
    const geometry = readGeometry(new Reader(input.blob()));
    const flags = input.left ? input.u8() : 0;
    const generation = flags & WELCOME.hasPast ? readPast(input, types) : 0;
    this.rewinds = (flags & WELCOME.rewinds) !== 0;
    this.prediction = undefined;
    if (flags & WELCOME.predicts)
      this.prediction = new Prediction(input, types, geometry, tickSeconds * 1000);

    const schemaBytes = schema.join();
    if (isRelease) {
      this.view?.renew(types, this.link.beat);
      this.link.maps.clear();
    } else {
      // An input names its type by number, so it outlasts a change of generation.
      const isKnown = generation !== this.generation || schemaBytes === this.schemaBytes;
      this.inputs.resume(lastInput, avatar === this.avatar && isKnown);
      this.beginView(avatar, tick, types);
    }
    Object.assign(this, { tickSeconds, geometry, area: '', types, schemaBytes, generation });
    if (input.left) this.readArea(input, geometry);
    else this.listeners.post('map', geometry);
    this.link.welcomed = true;
    const unmet =
      findUnmetExpectation(types, this.expects) || this.stepper?.findUnmet(this.prediction);
    this.setState(unmet ? 'refused' : 'playing', unmet);
  }

  private beginView(avatar: bigint, tick: number, types: Type[]): void {
    if (avatar !== this.avatar) this.lastMail = 0;
    if (this.view && this.link.hasEarlierView && avatar === this.avatar) {
      this.view.renew(types, this.link.beat);
    } else {
      this.view?.clear();
      this.view = new View(types, this.clock.delayTicks, (change, entity) =>
        this.listeners.post(`${change} ${entity.type}`, entity),
      );
    }
    this.view.timing.tick = tick;
    Object.assign(this, { avatar, tick });
  }

  /** `own` is the geometry of the welcome that this ends. */
  private readArea(input: Reader, own?: Geometry): void {
    const { link } = this;
    link.visit = input.u8();
    this.area = input.text(MAX_AREA_NAME);
    const hash = input.span(8).join();
    const bytes = input.blob();
    const shut = own ?? link.maps.get(hash) ?? readGeometry(new Reader(bytes));
    link.maps.set(hash, shut);
    this.geometry = readOpenings(input, shut);
    if (this.prediction) this.prediction.geometry = this.geometry;
    this.listeners.post('map', this.geometry);
  }

  private readMail(input: Reader): void {
    check(this.link.welcomed);
    // The last connection may have ended before its acknowledgement arrived.
    const number = input.u32();
    this.link.hasNewMail = true;
    if (this.lastMail && !isAfter(number, this.lastMail)) return;
    this.lastMail = number;
    this.readEvent(input);
  }

  private readEvent(input: Reader): void {
    check(this.link.welcomed);
    const { root } = readType(input, this.types, 'event');
    const words = new Uint32Array(root.words);
    readPatch(input, words);
    this.listeners.post(`event ${root.name}`, decode(root, words));
  }
}
