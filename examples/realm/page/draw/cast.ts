// Who is on stage. The page draws a little in the past, so each entity appears and goes when the
// drawn tick reaches the moment, and not as soon as the news arrives.
import type { Entities } from 'realm-schema';
import type { Entity, Pose } from 'throng';
import { covers, distance, type Realm } from '../realm';
import type { Area } from '../land';

const FADE_TICKS = 5;

export type Actor<Fields> = {
  entity: Entity<Fields>;
  pose: Pose;
  /** From 0 to 1, as it fades in. */
  presence: number;
  /** How far its stride lifts it. */
  bounce: number;
  /** As last drawn, to notice wounds. */
  health?: number;
};

type Role<Fields> = Actor<Fields> & { fromTick: number; untilTick: number; walked: number };

export class Cast<Name extends keyof Entities> {
  private readonly roles = new Map<bigint, Role<Entities[Name]>>();

  constructor(
    realm: Realm,
    type: Name,
    private readonly onExit?: (actor: Actor<Entities[Name]>) => void,
  ) {
    const add = (entity: Entity<Entities[Name]>): void => {
      const pose = entity.poseAt(realm.tick);
      const times = { fromTick: realm.tick, untilTick: Infinity };
      this.roles.set(entity.id, { entity, pose, presence: 0, bounce: 0, walked: 0, ...times });
    };
    realm.all(type).forEach(add);
    realm.onEnter(type, add);
    realm.onLeave(type, ({ id }) => {
      const role = this.roles.get(id);
      // A hidden tab draws nothing, and so would never let go of it.
      if (document.hidden || realm.state !== 'playing') this.roles.delete(id);
      else if (role) role.untilTick = realm.tick;
    });
    realm.onState(() =>
      this.roles.forEach(({ untilTick }, id) => untilTick < Infinity && this.roles.delete(id)),
    );
  }

  /** Moves everyone to this tick, and gives those within the area. */
  at(tick: number, area: Area): Actor<Entities[Name]>[] {
    const shown = [];
    for (const [id, role] of this.roles) {
      if (tick >= role.untilTick) {
        this.roles.delete(id);
        if (covers(area, role.pose)) this.onExit?.(role);
        continue;
      }
      const pose = role.entity.poseAt(tick);
      const step = distance(pose, role.pose);
      role.pose = pose;
      role.walked += step;
      role.bounce = step > 0.002 ? Math.abs(Math.sin(role.walked * 1.7)) * 0.18 : 0;
      role.presence = Math.min(1, (tick - role.fromTick) / FADE_TICKS);
      if (role.presence > 0 && covers(area, pose)) shown.push(role);
      else role.health = undefined;
    }
    return shown;
  }
}
