// An entity's recent poses by tick, and the poses between them. A member of a crowd may go a second
// without news, so it is carried on along its course, and what that gets wrong is put right by
// degrees.
import type { Vec3 } from './types';

export type Pose = Vec3 & { facing: number };

/** What all the tracks of a view share. */
export type Timing = {
  /** The newest. */
  tick: number;
  /** How far behind that things are drawn. */
  readonly delayTicks: number;
};

const KEPT = 16;
const TURN = 2 * Math.PI;
/** A sample is five numbers: a position, a facing and a tick. */
const [FACING, TICK, SIZE] = [3, 4, 5];
/** A course is taken over at least the first, since a position may be rough. It holds for the second. */
const [COURSE_TICKS, MOST_CARRIED_TICKS] = [4, 64];
const [LEAST_CATCH_UP_TICKS, MOST_CATCH_UP_TICKS] = [6, 32];

function shortTurn(from: number, to: number): number {
  return ((to - from + 1.5 * TURN) % TURN) - TURN / 2;
}

export class Track {
  inCrowd = false;
  atRest = false;
  /** A ring, which allocates nothing as news comes. */
  private readonly samples: number[] = new Array<number>(KEPT * SIZE).fill(NaN);
  private count = 0;
  /** From where the news puts it to where it was being drawn. It fades over `ticks`. */
  private readonly offset = { x: 0, y: 0, z: 0, facing: 0, tick: 0, ticks: 0 };

  constructor(private readonly timing: Timing) {}

  get newest(): Pose | undefined {
    return this.count ? this.between(0, 0, 0) : undefined;
  }

  /** Where it would be drawn as the newest tick arrives. */
  get drawn(): Pose | undefined {
    return this.count ? this.at(this.timing.tick - this.timing.delayTicks) : undefined;
  }

  /** As of the newest tick. Returns the ticks since its last news. */
  add(x: number, y: number, z: number, facing: number): number {
    const { tick, delayTicks } = this.timing;
    const { samples } = this;
    if (this.count && this.tickOf(0) === tick) this.count--;
    const last = this.place(0);
    const ticks = this.count ? tick - samples[last + TICK] : 0;
    // After a rest or a silence it has been drawn standing, so it must set out from there.
    if (!this.inCrowd && ticks > delayTicks) {
      const facingThen = samples[last + FACING];
      this.push(samples[last], samples[last + 1], samples[last + 2], facingThen, tick - delayTicks);
    }
    this.push(x, y, z, facing, tick);
    return ticks;
  }

  /** Has it go on from where it was being drawn, and catch up in about so many ticks. */
  goOnFrom(drawn: Pose, ticks: number): void {
    const { offset, timing } = this;
    offset.tick = timing.tick - timing.delayTicks;
    offset.ticks = Math.min(Math.max(ticks, LEAST_CATCH_UP_TICKS), MOST_CATCH_UP_TICKS);
    const told = this.byNews(offset.tick);
    offset.x = drawn.x - told.x;
    offset.y = drawn.y - told.y;
    offset.z = drawn.z - told.z;
    offset.facing = shortTurn(told.facing, drawn.facing);
  }

  /** Forgets the past, so that nothing glides from it. */
  clear(): void {
    this.count = 0;
    this.offset.ticks = 0;
  }

  at(tick: number): Pose {
    if (!this.count) return { x: 0, y: 0, z: 0, facing: 0 };
    const pose = this.byNews(tick);
    const { offset } = this;
    if (!offset.ticks || tick >= offset.tick + offset.ticks) return pose;
    const share = Math.min(1 - (tick - offset.tick) / offset.ticks, 1);
    pose.x += offset.x * share;
    pose.y += offset.y * share;
    pose.z += offset.z * share;
    pose.facing = (pose.facing + offset.facing * share + TURN) % TURN;
    return pose;
  }

  /** Holds still before the first sample. When no news comes at all, a crowd stands still too. */
  private byNews(wanted: number): Pose {
    const tick = Math.min(wanted, this.timing.tick);
    const newest = this.tickOf(0);
    const isAhead = tick > newest;
    if (isAhead && (!this.inCrowd || this.atRest)) return this.between(0, 0, 0);
    const oldest = Math.min(this.count, KEPT) - 1;
    let from = 0;
    while (from < oldest && this.tickOf(from) > (isAhead ? newest - COURSE_TICKS : tick)) from++;
    if (from === 0) return this.between(0, 0, 0);
    const to = isAhead ? 0 : from - 1;
    const elapsed = Math.min(tick, newest + MOST_CARRIED_TICKS) - this.tickOf(from);
    const pose = this.between(from, to, Math.max(elapsed / (this.tickOf(to) - this.tickOf(from)), 0));
    if (isAhead) pose.facing = this.samples[this.place(0) + FACING];
    return pose;
  }

  /** Samples are counted back from the newest. */
  private between(fromBack: number, toBack: number, share: number): Pose {
    const { samples } = this;
    const from = this.place(fromBack);
    const to = this.place(toBack);
    const facing = samples[from + FACING];
    return {
      x: samples[from] + (samples[to] - samples[from]) * share,
      y: samples[from + 1] + (samples[to + 1] - samples[from + 1]) * share,
      z: samples[from + 2] + (samples[to + 2] - samples[from + 2]) * share,
      facing: share ? (facing + shortTurn(facing, samples[to + FACING]) * share + TURN) % TURN : facing,
    };
  }

  private place(back: number): number {
    return ((this.count - 1 - back) & (KEPT - 1)) * SIZE;
  }

  private tickOf(back: number): number {
    return this.samples[this.place(back) + TICK];
  }

  private push(x: number, y: number, z: number, facing: number, tick: number): void {
    const { samples } = this;
    const at = this.place(-1);
    this.count++;
    samples[at] = x;
    samples[at + 1] = y;
    samples[at + 2] = z;
    samples[at + FACING] = facing;
    samples[at + TICK] = tick;
  }
}
