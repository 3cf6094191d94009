// The fields of the selected entity. They come from the server one request at a time, so they are
// always shown under the moment that they are from.
import { element, keyed, updateChildren } from '../element';
import { get, pause, retryMs } from './recording';

const hint = 'Click an entity to follow its fields. Drag to pan, and scroll to zoom. Space plays, and the arrow keys step.';

/** `values` is undefined if the entity is not in the world at that tick. */
type Reading = { id: bigint; tick: number; values?: Record<string, unknown> };

function format(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return `${Number(value.toFixed(2))}`;
  if (Array.isArray(value)) return `[${value.map(format).join(', ')}]`;
  if (typeof value !== 'object' || !value) return `${value}`;
  const parts = Object.entries(value).map(([name, part]) => `${name}: ${format(part)}`);
  return `{${parts.join(', ')}}`;
}

function listOf({ values }: Reading): HTMLElement {
  if (!values) return element('p', 'hint', 'It is not in the world at this moment.');
  const rows = Object.entries(values).flatMap(([name, value]) => [element('dt', '', name), element('dd', '', format(value))]);
  return element('dl', '', ...rows);
}

export class Inspector {
  #reading?: Reading;
  #isAsking = false;
  #hasFailed = false;

  constructor(
    readonly panel: HTMLElement,
    readonly tickRate: number,
    readonly momentOf: (tick: number) => string,
  ) {}

  /** Call in every frame. */
  show(id: bigint | undefined, tick: number): void {
    if (id === undefined) return updateChildren(this.panel, element('p', 'hint', hint));
    const reading = this.#reading?.id === id ? this.#reading : undefined;
    if (reading?.tick !== tick && !this.#isAsking) void this.#ask(id, tick);
    const waiting = this.#hasFailed ? 'No answer. Trying again…' : 'Loading…';
    if (!reading) return updateChildren(this.panel, element('p', 'hint', waiting));

    const isStale = reading.tick !== tick && (this.#hasFailed || Math.abs(reading.tick - tick) > this.tickRate);
    const moment = this.momentOf(reading.tick);
    const list = keyed(id, listOf(reading));
    list.classList.toggle('stale', isStale);
    updateChildren(this.panel, element('p', 'hint', isStale ? `Still at ${moment}. ${waiting}` : `At ${moment}`), list);
  }

  async #ask(id: bigint, tick: number): Promise<void> {
    this.#isAsking = true;
    try {
      const response = await get(`entity?id=${id}&tick=${tick}`, 404);
      const { type, account, fields } = await response.json();
      const values = { type, id: `${id}`, ...(account && { account }), ...fields };
      this.#reading = { id, tick, values: response.ok ? values : undefined };
      this.#hasFailed = false;
    } catch {
      this.#hasFailed = true;
      await pause(retryMs);
    }
    this.#isAsking = false;
  }
}
