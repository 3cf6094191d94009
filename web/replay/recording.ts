// The recording as the server gives it, with the next few seconds kept at hand.

/** Least x, least y, greatest x, greatest y, and what it blocks. */
export type Box = [number, number, number, number, number];

export interface Land {
  bounds: Box;
  boxes: Box[];
}

export interface Recording extends Land {
  world: string;
  tick_rate: number;
  first_tick: number;
  last_tick: number;
  types: { name: string; radius: number; placed: boolean }[];
}

export interface Mark {
  id: bigint;
  instance: bigint;
  x: number;
  y: number;
  /** NaN if it has none. */
  facing: number;
  type: number;
}

const markBytes = 32;
const ticksAhead = 100;
const patienceMs = 5000;
export const retryMs = 1000;

/** Throws unless the server answers in time, with success or with the status `allowed`. */
export async function get(path: string, allowed?: number): Promise<Response> {
  const response = await fetch(path, { signal: AbortSignal.timeout(patienceMs) });
  if (!response.ok && response.status !== allowed) throw new Error(`the server answered ${response.status}`);
  return response;
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export class SceneCache {
  #scenes = new Map<number, DataView>();
  #loading = false;

  constructor(readonly recording: Recording) {}

  /** Undefined until it has come. */
  at(tick: number): Mark[] | undefined {
    let missing = tick;
    while (this.#scenes.has(missing)) missing++;
    if (missing < tick + ticksAhead / 2 && missing <= this.recording.last_tick) void this.#load(missing, tick);
    const scene = this.#scenes.get(tick);
    return scene && Array.from({ length: scene.byteLength / markBytes }, (_, n) => readMark(scene, n * markBytes));
  }

  async #load(from: number, now: number): Promise<void> {
    if (this.#loading) return;
    this.#loading = true;
    try {
      const bytes = await (await get(`scenes?tick=${from}&count=${ticksAhead}`)).arrayBuffer();
      for (const tick of this.#scenes.keys()) if (Math.abs(tick - now) > ticksAhead) this.#scenes.delete(tick);
      for (let at = 0, tick = from; at < bytes.byteLength; tick++) {
        const size = new DataView(bytes).getUint32(at, true) * markBytes;
        this.#scenes.set(tick, new DataView(bytes, at + 4, size));
        at += 4 + size;
      }
    } catch {
      await pause(retryMs);
    } finally {
      this.#loading = false;
    }
  }
}

function readMark(scene: DataView, at: number): Mark {
  return {
    id: scene.getBigUint64(at, true),
    instance: scene.getBigUint64(at + 8, true),
    x: scene.getFloat32(at + 16, true),
    y: scene.getFloat32(at + 20, true),
    facing: scene.getFloat32(at + 24, true),
    type: scene.getUint32(at + 28, true),
  };
}
