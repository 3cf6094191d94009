// The names and maps of a recording's areas and instances, each fetched when it is first wanted.
import { get, type Land, pause, type Recording, retryMs } from './recording';

type Area = Partial<Land> & { name?: string };

/** Lasting areas' ids lie below every entity's. */
const firstEntity = 1n << 36n;

export class Areas {
  #answers = new Map<string, Area>();
  #loading = false;

  constructor(readonly recording: Recording) {}

  nameOf(id: bigint, tick: number): string {
    if (!id) return 'Open world';
    const name = this.#ask(`id=${id}`, tick)?.name;
    return id < firstEntity ? (name ?? 'Area') : `${name ?? 'Instance'} ${id}`;
  }

  /** Undefined until it has come. */
  landOf(id: bigint, tick: number): Land | undefined {
    const area = id ? this.#ask(`id=${id}&map=1`, tick) : {};
    return area && (area.boxes ? (area as Land) : this.recording);
  }

  #ask(query: string, tick: number): Area | undefined {
    if (!this.#answers.has(query) && !this.#loading) void this.#load(query, tick);
    return this.#answers.get(query);
  }

  async #load(query: string, tick: number): Promise<void> {
    this.#loading = true;
    try {
      this.#answers.set(query, await (await get(`area?${query}&tick=${tick}`)).json());
    } catch {
      await pause(retryMs);
    } finally {
      this.#loading = false;
    }
  }
}
