// The entities in view, kept up to date from the sections of snapshots.
import { isAfter } from './counters';
import { SeenEntity } from './entity';
import { HISTORY, Motions, readCode } from './motion';
import { readPatch } from './patch';
import { check, type Reader } from './reader';
import { readType, type Type } from './schema';

const ENTER = 16;
const LEAVE = 32;
const BLOCK_HANDLES = 64;
const MAX_BLOCKS = 1 << 14;

/** `streamed` sections come late, from a beat that has passed. */
export type Moment = { beat: number; tick: number; streamed: boolean };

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

export class View {
  readonly byId = new Map<bigint, SeenEntity>();
  readonly motions = new Motions();
  private readonly byHandle = new Map<number, SeenEntity>();

  constructor(
    private readonly types: readonly Type[],
    private readonly glideTicks: number,
    private readonly report: (change: 'enter' | 'leave', entity: SeenEntity) => void,
  ) {}

  /** Reads sections to the end. */
  read(input: Reader, moment: Moment): void {
    while (input.left) this.readSection(input, moment);
  }

  clear(): void {
    for (const entity of this.byId.values()) this.forget(entity);
  }

  private readSection(input: Reader, { beat, tick, streamed }: Moment): void {
    const tag = input.u8();
    check(tag <= ENTER || tag === LEAVE);
    const block = input.count(MAX_BLOCKS);
    this.motions.makeRoom((block + 1) * BLOCK_HANDLES);
    for (const handle of readHandles(input, block)) {
      if (tag === LEAVE) {
        this.forget(this.byHandle.get(handle));
        continue;
      }
      const entity = tag === ENTER ? this.enter(input, handle, beat) : this.byHandle.get(handle);
      const motion = this.motions.predict(handle, beat, tag % HISTORY);
      if (readCode(input, motion)) {
        if (entity) entity.readPatch(input);
        else readPatch(input);
      }
      // Nothing else was sent for a streamed handle meanwhile, so this holds for every beat since.
      if (streamed) this.motions.storeForAllBeats(handle, motion);
      else this.motions.store(handle, beat, motion);
      entity?.move(motion, tick);
    }
  }

  /** Returns the blank entity for an enter to fill in, unless the enter is out of date. */
  private enter(input: Reader, handle: number, beat: number): SeenEntity | undefined {
    const id = input.id();
    const type = readType(input, this.types, 'entity');
    check(id !== 0n);
    // It may have left and come back under a new handle, before the leave of the old arrived.
    let entity = this.byId.get(id);
    if (entity && isAfter(entity.enteredBeat, beat)) return undefined;
    if (entity?.layout === type) {
      this.byHandle.delete(entity.handle);
      this.forget(this.byHandle.get(handle));
    } else {
      this.forget(entity);
      this.forget(this.byHandle.get(handle));
      entity = new SeenEntity(id, type, this.glideTicks);
      this.byId.set(id, entity);
      this.report('enter', entity);
    }
    entity.reset(handle, beat);
    this.byHandle.set(handle, entity);
    return entity;
  }

  private forget(entity: SeenEntity | undefined): void {
    if (!entity) return;
    this.byHandle.delete(entity.handle);
    this.byId.delete(entity.id);
    this.report('leave', entity);
  }
}
