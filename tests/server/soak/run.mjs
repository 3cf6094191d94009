// What all parts of a soak share: how long it lasts, its random choices, and its counts.
import { createHash } from 'node:crypto';
import { until } from '../../support/server.mjs';

export const MINUTES = Number(process.env.SOAK_MINUTES ?? 0.5);
export const BOTS = Number(process.env.SOAK_BOTS ?? 80);
export const SEED = Number(process.env.SOAK_SEED ?? 1);
export const GRACE_SECONDS = MINUTES < 1 ? 4 : 15;

const began = Date.now();

export const seconds = () => (Date.now() - began) / 1000;

export function say(text) {
  console.error(`${seconds().toFixed(1).padStart(7)} ${text}`);
}

/** `until`, for as long as faults on top of each other may take on a busy machine. */
export const eventually = (what, attempt) => until(what, attempt, 180);

/** Each name has a stream of its own, so its choices do not depend on the timing of the others. */
export class Dice {
  #rolls = 0;

  constructor(name) {
    this.name = name;
  }

  between(low, high) {
    const bytes = createHash('sha256').update(`${SEED} ${this.name} ${this.#rolls++}`).digest();
    return low + ((high - low) * bytes.readUInt32LE()) / 2 ** 32;
  }

  pick(list) {
    return list[Math.floor(this.between(0, list.length))];
  }

  shuffled(list) {
    return list.map((item) => [this.between(0, 1), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
  }
}

/** Runs one piece of work at a time, in the order of asking. */
export class Turns {
  #last = Promise.resolve();

  take(work) {
    return (this.#last = this.#last.then(work));
  }
}
