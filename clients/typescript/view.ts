// The entities in view, kept up to date from the sections of snapshots.
import { isAfter } from './counters';
import { CROWD, readCrowdCode } from './crowd';
import { SeenEntity } from './entity';
import { HISTORY, MOTION_SIZE, Motions, readCode } from './motion';
import { readPatch } from './patch';
import { check, type Reader } from './reader';
import { readType, type Type } from './schema';
import type { Timing } from './track';

const TAG = { enter: 16, leave: 32, crowdUpdate: 48, crowdEnter: 49, crowdLeave: 50, scatter: 51, padding: 64 };
const BLOCK_HANDLES = 64;
const MAX_BLOCKS = 1 << 14;
const MOST_IDLE_BEATS = 25;

/** `streamed` sections come late, from a beat that has passed. */
export type Moment = { beat: number; streamed: boolean };

/** By handle. */
type Holders = (SeenEntity | undefined)[];

function readHandles(input: Reader, block: number): number[] {
  const handles = [];
  const present = input.u8();
  for (let byte = 0; byte < 8; byte++) {
    const bits = present & (1 << byte) ? input.u8() : 0;
    for (let bit = 0; bits >> bit; bit++) {
      if (bits & (1 << bit)) handles.push(block * BLOCK_HANDLES + byte * 8 + bit);
    }
  }
  return handles;
}

/** Reads past the patch of an entity that has gone. */
function takePatch(input: Reader, entity: SeenEntity | undefined): void {
  if (entity) entity.readPatch(input);
  else readPatch(input);
}

export class View {
  readonly byId = new Map<bigint, SeenEntity>();
  readonly motions = new Motions();
  readonly timing: Timing;
  /** The player's own handles, and the crowd's. */
  private readonly byHandle: Holders = [];
  private readonly byCrowdHandle: Holders = [];
  private readonly spare = new Int32Array(MOTION_SIZE);
  /** Of an earlier release or mirror. They have no handle. */
  private readonly lingering = new Set<SeenEntity>();
  /** Since one of those entered, plus one; or 0 until anything has. */
  private idleBeats = 0;

  constructor(
    private types: readonly Type[],
    delayTicks: number,
    private readonly report: (change: 'enter' | 'leave', entity: SeenEntity) => void,
  ) {
    this.timing = { tick: 0, delayTicks };
  }

  /** Reads sections to the end. */
  read(input: Reader, moment: Moment): void {
    while (input.left) {
      const tag = input.u8();
      if (tag === TAG.scatter) this.readScatter(input);
      else if (tag !== TAG.padding) this.readBlock(input, tag, moment);
    }
  }

  clear(): void {
    for (const entity of this.byId.values()) this.forget(entity);
  }

  /** At a new release or mirror each entity loses its handle, and stays until it enters again. */
  renew(types: readonly Type[], beat: number): void {
    this.types = types;
    this.byHandle.length = this.byCrowdHandle.length = this.idleBeats = 0;
    for (const entity of this.byId.values()) {
      entity.foresee = undefined;
      entity.enteredBeat = beat;
      this.lingering.add(entity);
    }
  }

  /** Once a second's worth of beats has brought none of those back, the rest leave. */
  advance(fromBeat: number, toBeat: number): void {
    this.motions.advance(fromBeat, toBeat);
    if (!this.lingering.size || !this.idleBeats || this.idleBeats++ < MOST_IDLE_BEATS) return;
    for (const entity of this.lingering) this.forget(entity);
  }

  private readBlock(input: Reader, tag: number, moment: Moment): void {
    const inCrowd = tag >= TAG.crowdUpdate && tag <= TAG.crowdLeave;
    check(inCrowd || tag <= TAG.enter || tag === TAG.leave);
    const block = input.count(MAX_BLOCKS);
    if (!inCrowd) this.motions.makeRoom((block + 1) * BLOCK_HANDLES);
    for (const handle of readHandles(input, block)) {
      if (tag === TAG.crowdUpdate) this.readCrowdUpdate(input, handle);
      else if (tag === TAG.crowdEnter) this.readCrowdEnter(input, handle, moment.beat);
      else if (tag <= TAG.enter) this.readEntry(input, tag, handle, moment);
      else this.forget(this.handles(inCrowd)[handle]);
    }
  }

  private readEntry(input: Reader, tag: number, handle: number, { beat, streamed }: Moment): void {
    const entity = tag === TAG.enter ? this.enter(input, handle, false, beat) : this.byHandle[handle];
    const motion = this.motions.predict(handle, beat, tag % HISTORY);
    if (readCode(input, motion, tag % HISTORY)) takePatch(input, entity);
    // Nothing else was sent for a streamed handle meanwhile, so this holds for every beat since.
    if (streamed) this.motions.storeForAllBeats(handle, motion);
    else this.motions.store(handle, beat, motion);
    entity?.move(motion);
  }

  private readCrowdEnter(input: Reader, handle: number, beat: number): void {
    const entity = this.enter(input, handle, true, beat);
    const motion = (entity?.known ?? this.spare).fill(0);
    if (readCode(input, motion, 0)) takePatch(input, entity);
    entity?.move(motion);
  }

  private readCrowdUpdate(input: Reader, handle: number): void {
    const entity = this.byCrowdHandle[handle];
    const motion = entity?.known ?? this.spare;
    const flags = readCrowdCode(input, motion, entity?.layout.facing?.scale ?? 1);
    if (flags & CROWD.patch) takePatch(input, entity);
    if (flags & CROWD.xy) entity?.move(motion, (flags & CROWD.atRest) !== 0);
  }

  private readScatter(input: Reader): void {
    for (let left = input.u8(); left > 0; left--) this.readCrowdUpdate(input, input.count());
  }

  private handles(inCrowd: boolean): Holders {
    return inCrowd ? this.byCrowdHandle : this.byHandle;
  }

  /** Returns the blank entity for an enter to fill in, unless the enter is out of date. */
  private enter(input: Reader, handle: number, inCrowd: boolean, beat: number): SeenEntity | undefined {
    const id = input.id();
    const type = readType(input, this.types, 'entity');
    check(id !== 0n);
    // It may have left and come back under a new handle, before the leave of the old arrived.
    let entity = this.byId.get(id);
    if (entity && isAfter(entity.enteredBeat, beat)) return undefined;
    this.idleBeats ||= 1;
    if (entity && this.lingering.has(entity) && entity.type === type.root.name) {
      entity.takeLayout(type);
      this.idleBeats = 1;
    }
    if (entity?.layout === type) {
      this.unseat(entity);
      this.forget(this.handles(inCrowd)[handle]);
    } else {
      this.forget(entity);
      this.forget(this.handles(inCrowd)[handle]);
      entity = new SeenEntity(id, type, this.timing);
      this.byId.set(id, entity);
      this.report('enter', entity);
    }
    entity.reset(handle, inCrowd, beat);
    this.handles(inCrowd)[handle] = entity;
    return entity;
  }

  private unseat(entity: SeenEntity): void {
    if (!this.lingering.delete(entity)) this.handles(entity.known !== undefined)[entity.handle] = undefined;
  }

  private forget(entity: SeenEntity | undefined): void {
    if (!entity) return;
    this.unseat(entity);
    this.byId.delete(entity.id);
    this.report('leave', entity);
  }
}
