// An entity's recent poses by tick, and the poses between them.
import type { Vec3 } from './types';

export type Pose = Vec3 & { facing: number };

type Sample = Pose & { tick: number };

const KEPT = 16;
const TURN = 2 * Math.PI;

function between(from: Sample, to: Sample, tick: number): Pose {
  const share = (tick - from.tick) / (to.tick - from.tick);
  const shortTurn = ((to.facing - from.facing + 1.5 * TURN) % TURN) - TURN / 2;
  return {
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
    z: from.z + (to.z - from.z) * share,
    facing: (from.facing + shortTurn * share + TURN) % TURN,
  };
}

export class Track {
  private samples: Sample[] = [];

  /** `glideTicks` is how far behind the newest tick things are drawn. */
  constructor(private readonly glideTicks: number) {}

  get newest(): Pose | undefined {
    return this.samples.at(-1);
  }

  add(sample: Sample): void {
    const { samples } = this;
    const last = samples.at(-1);
    if (last?.tick === sample.tick) samples.pop();
    // After a rest or a silence it has been drawn standing, so it must set out from there.
    else if (last && last.tick < sample.tick - this.glideTicks)
      samples.push({ ...last, tick: sample.tick - this.glideTicks });
    samples.push(sample);
    while (samples.length > KEPT) samples.shift();
  }

  /** Forgets the past, so that nothing glides from it. */
  clear(): void {
    this.samples = [];
  }

  /** Holds still before the first sample and after the last. */
  at(tick: number): Pose {
    const { samples } = this;
    let next = samples.length;
    while (next > 0 && samples[next - 1].tick > tick) next--;
    if (next > 0 && next < samples.length) return between(samples[next - 1], samples[next], tick);
    const { x = 0, y = 0, z = 0, facing = 0 } = samples.at(next > 0 ? -1 : 0) ?? {};
    return { x, y, z, facing };
  }
}
