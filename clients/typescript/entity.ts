// One entity in view.
import { decode, decodeAngle, decodeId, setMember } from './decode';
import { FACING, MOTION_SIZE } from './motion';
import { readPatch } from './patch';
import type { Reader } from './reader';
import { HEAD, type Type } from './schema';
import { type Pose, type Timing, Track } from './track';

/** It stays the same object while in view, and keeps its last state afterwards. */
export interface Entity<Fields = Record<string, unknown>> {
  readonly id: bigint;
  readonly type: string;
  /** As of the newest snapshot. Read it again after each: what it gave before does not change. */
  readonly fields: Readonly<Fields>;
  /** Rises when anything but its position and facing is sent. */
  readonly revision: number;
  /** 0n if it has none. */
  readonly parent: bigint;
  readonly teleports: number;
  /**
   * Its position and facing at a tick, which may be a fraction. After a teleport it snaps. An
   * avatar that is being predicted gives where to draw it while the others are drawn at that tick.
   */
  poseAt(tick: number): Pose;
}

export class SeenEntity implements Entity {
  handle = 0;
  /** Its motion, if its handle is one of the crowd's. */
  known?: Int32Array;
  enteredBeat = 0;
  revision = 0;
  /** Set for the player's own avatar. */
  foresee?: (tick: number) => Partial<Pose>;
  private words: Uint32Array;
  private readonly track: Track;
  private trackedTeleports = 0;
  private trackedRevision = 0;
  private decoded?: Record<string, unknown>;
  private moved = false;

  constructor(
    readonly id: bigint,
    public layout: Type,
    timing: Timing,
  ) {
    this.words = new Uint32Array(layout.root.words);
    this.track = new Track(timing);
  }

  get type(): string {
    return this.layout.root.name;
  }

  get parent(): bigint {
    return decodeId(this.words, HEAD.parent);
  }

  get teleports(): number {
    return this.words[HEAD.teleports];
  }

  /** Decodes only when asked, since most of a crowd is never looked at closely. */
  get fields(): Record<string, unknown> {
    const { root, position, facing } = this.layout;
    const pose = this.track.newest;
    if (this.decoded && !this.moved) return this.decoded;
    const fields = { ...(this.decoded ?? (decode(root, this.words) as object)) };
    if (position && pose) setMember(fields, position, { x: pose.x, y: pose.y, z: pose.z });
    if (facing && pose) setMember(fields, facing, pose.facing);
    this.moved = false;
    return (this.decoded = fields);
  }

  poseAt(tick: number): Pose {
    const pose = this.track.at(tick);
    return this.foresee ? { ...pose, ...this.foresee(tick) } : pose;
  }

  /** Call before `reset`, for its type in a new release. */
  takeLayout(layout: Type): void {
    this.layout = layout;
    this.words = new Uint32Array(layout.root.words);
  }

  /** Blanks it for an enter. */
  reset(handle: number, inCrowd: boolean, beat: number): void {
    this.handle = handle;
    this.known = inCrowd ? (this.known ?? new Int32Array(MOTION_SIZE)) : undefined;
    this.enteredBeat = beat;
    this.words.fill(0);
    this.changed();
  }

  readPatch(input: Reader): void {
    readPatch(input, this.words, HEAD.teleports);
    this.changed();
  }

  move(motion: Int32Array, atRest = false): void {
    const { position, facing } = this.layout;
    const { track } = this;
    if (!position) return;
    // Its words are seldom in the cache, so they are read only after a patch.
    if (this.revision !== this.trackedRevision) {
      if (this.teleports !== this.trackedTeleports) track.clear();
      this.trackedTeleports = this.teleports;
      this.trackedRevision = this.revision;
    }
    this.moved = true;
    const inCrowd = this.known !== undefined;
    const drawn = inCrowd || track.inCrowd ? track.drawn : undefined;
    if (inCrowd !== track.inCrowd) track.clear();
    track.inCrowd = inCrowd;
    track.atRest = atRest;
    const ticks = track.add(
      motion[0] / position.scale,
      motion[1] / position.scale,
      motion[2] / position.scale,
      facing ? decodeAngle(facing, motion[FACING] & (facing.scale - 1)) : 0,
    );
    if (drawn) track.goOnFrom(drawn, ticks);
  }

  private changed(): void {
    this.decoded = undefined;
    this.revision++;
  }
}
