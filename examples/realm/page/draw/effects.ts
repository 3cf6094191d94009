// Sparks, which mean nothing to the game.
import type { Point } from '../realm';
import { chanceAt, type Pen, TURN } from './paint';

const SECONDS = 0.4;
const MOST_BURSTS = 60;

type Burst = Point & { colour: string; reach: number; began?: number };

export class Effects {
  private bursts: Burst[] = [];

  burst({ x, y }: Point, colour: string, reach: number): void {
    if (this.bursts.length < MOST_BURSTS) this.bursts.push({ x, y, colour, reach });
  }

  draw(pen: Pen, seconds: number): void {
    this.bursts = this.bursts.filter(({ began = seconds }) => seconds - began < SECONDS);
    for (const burst of this.bursts) {
      const age = (seconds - (burst.began ??= seconds)) / SECONDS;
      const chance = chanceAt(burst.x, burst.y);
      const size = 0.34 * (1 - age);
      pen.fillStyle = burst.colour;
      for (let spark = 0; spark < 5 * burst.reach; spark++) {
        const [angle, away] = [
          chance() * TURN,
          (0.4 + chance() * 0.6) * burst.reach * Math.sqrt(age),
        ];
        pen.fillRect(
          burst.x + Math.cos(angle) * away,
          burst.y + Math.sin(angle) * away,
          size,
          size,
        );
      }
    }
  }
}
