// Bolts in flight. A bolt has already struck when it is fired, so its flight is only for show.
import type { Pose, Vec3 } from 'throng';
import type { Point, Realm } from '../realm';

const RANGE_METRES = 25;
const METRES_A_TICK = 6;
const RADII = { hero: 0.7, monster: 1 };

type Flight = { from: Pose; length: number; own: boolean; firedTick: number };

function along(from: Pose, metres: number): Pose {
  const { x, y, facing } = from;
  return { ...from, x: x + Math.cos(facing) * metres, y: y + Math.sin(facing) * metres };
}

/** How far a bolt flies before it meets a circle. */
function meet(from: Pose, centre: Point, radius: number): number {
  const [x, y] = [centre.x - from.x, centre.y - from.y];
  const ahead = x * Math.cos(from.facing) + y * Math.sin(from.facing);
  const room = radius ** 2 - (x ** 2 + y ** 2 - ahead ** 2);
  return ahead > 0 && room >= 0 ? Math.max(ahead - Math.sqrt(room), 0) : Infinity;
}

export class Bolts {
  private flights: Flight[] = [];

  constructor(
    private readonly realm: Realm,
    private readonly onStrike: (at: Point) => void,
  ) {
    realm.onEnter('bolt', ({ fields: { position, facing, length, shooter } }) => {
      if (shooter !== realm.avatar)
        this.add({ from: { ...position, facing }, length, own: false, firedTick: realm.tick });
    });
  }

  /** Shows the player's own shot at once. The server rewinds, so it strikes what is drawn here. */
  fire(position: Vec3, facing: number): void {
    const { realm } = this;
    const [from, firedTick] = [{ ...position, facing }, realm.drawTick()];
    let length = RANGE_METRES * (realm.geometry?.ray(from, along(from, RANGE_METRES)) ?? 1);
    for (const type of ['hero', 'monster'] as const) {
      for (const target of realm.all(type)) {
        if (target.id !== realm.avatar)
          length = Math.min(length, meet(from, target.poseAt(firedTick), RADII[type]));
      }
    }
    this.add({ from, length, own: true, firedTick });
  }

  /** Moves them on to this tick. */
  at(tick: number): { pose: Pose; own: boolean }[] {
    const shown = [];
    for (const flight of this.flights.splice(0)) {
      const flown = (tick - flight.firedTick) * METRES_A_TICK;
      if (flown < flight.length) this.flights.push(flight);
      else this.onStrike(along(flight.from, flight.length));
      if (flown > 0)
        shown.push({ pose: along(flight.from, Math.min(flown, flight.length)), own: flight.own });
    }
    return shown;
  }

  /** A hidden tab draws nothing, and so would never let go of it. */
  private add(flight: Flight): void {
    if (!document.hidden) this.flights.push(flight);
  }
}
