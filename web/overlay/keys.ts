// Walking by keyboard.
import type { Place } from './peer';

const directions: Record<string, Place | undefined> = {
  KeyW: [0, -1], ArrowUp: [0, -1],
  KeyA: [-1, 0], ArrowLeft: [-1, 0],
  KeyS: [0, 1], ArrowDown: [0, 1],
  KeyD: [1, 0], ArrowRight: [1, 0],
};
const STEER_EVERY_MS = 200;

/** Calls `steer` for as long as keys are held, and with null when the last is let go. */
export function watchKeys(steer: (direction: Place | null) => void): void {
  const held = new Set<string>();
  const report = (): void => {
    const sum = (axis: 0 | 1): number => [...held].reduce((total, key) => total + (directions[key]?.[axis] ?? 0), 0);
    steer(held.size > 0 ? [sum(0), sum(1)] : null);
  };
  const release = (keys: string[]): void => {
    if (keys.filter((key) => held.delete(key)).length > 0) report();
  };
  addEventListener('keydown', (event) => {
    const typing = event.target instanceof HTMLInputElement && event.target.type === 'text';
    if (typing || event.ctrlKey || event.metaKey || !directions[event.code]) return;
    event.preventDefault();
    held.add(event.code);
    if (!event.repeat) report();
  });
  addEventListener('keyup', (event) => release([event.code]));
  addEventListener('blur', () => release([...held]));
  setInterval(() => held.size > 0 && report(), STEER_EVERY_MS);
}
