// Packs and puzzles of the day, on the Design page.
import { element } from '../element';
import { type Asker, type Calendar, type Pack, messageOf } from './api';
import { copyLink, notify } from './notice';
import { button, byId } from './page';
import type { Kind } from './rules';

const titleOf = ({ name, level }: { name: string; level: number }): string => `${name || 'No name'}, level ${level}`;

function moved(ids: string[], id: string, by: number): string[] {
  const others = ids.filter((each) => each !== id);
  others.splice(Math.max(ids.indexOf(id) + by, 0), 0, id);
  return others;
}

export class SeriesEditor {
  private kind: Kind = 'lunar';

  constructor(private readonly ask: Asker) {}

  async show(kind: Kind): Promise<void> {
    this.kind = kind;
    try {
      const [{ packs }, calendar] = await Promise.all([
        this.ask<{ packs: Pack[] }>(`packs?kind=${kind}`),
        this.ask<Calendar>(`daily?kind=${kind}`),
      ]);
      if (kind !== this.kind) return;
      byId('packs').replaceChildren(...packs.map((pack) => this.packList(pack)));
      byId('pack-names').replaceChildren(...packs.map(({ name }) => new Option(name)));
      this.showCalendar(calendar);
    } catch (problem) {
      for (const id of ['packs', 'days']) byId(id).replaceChildren(element('p', 'warning', messageOf(problem)));
    }
  }

  async addToPack(name: string, id: string): Promise<void> {
    if (!name) return notify('A pack needs a name.');
    await this.changePack(name, (ids) => [...ids.filter((each) => each !== id), id], `It is now the last of “${name}”.`);
  }

  async setDay(day: string, id: string): Promise<void> {
    const calendar = await this.ask<Calendar>('daily', { day, id }).catch(messageOf);
    if (typeof calendar === 'string') return notify(calendar);
    notify(`It is the puzzle of ${day}.`);
    this.showCalendar(calendar);
  }

  private showCalendar({ today, days }: Calendar): void {
    const picker = byId<HTMLInputElement>('day');
    picker.min = today;
    picker.value ||= today;
    byId('days').replaceChildren(
      ...days.map((each) => element('li', 'row', element('span', '', titleOf(each)), element('small', '', each.day))),
    );
  }

  /** From the pack as it is now, since a colleague may have changed it. */
  private async changePack(typed: string, change: (ids: string[]) => string[], done?: string): Promise<void> {
    try {
      const { packs } = await this.ask<{ packs: Pack[] }>(`packs?${new URLSearchParams({ kind: this.kind, name: typed })}`);
      const ids = packs.flatMap(({ puzzles }) => puzzles.map(({ id }) => id));
      await this.ask('packs', { name: packs[0]?.name ?? typed, puzzles: change(ids) });
      if (done) notify(done);
    } catch (problem) {
      notify(messageOf(problem));
    }
    await this.show(this.kind);
  }

  private packList({ name, puzzles }: Pack): HTMLElement {
    const rows = puzzles.map(({ id, ...puzzle }, index) =>
      element(
        'li',
        'row',
        element('span', '', `${index + 1}. ${titleOf(puzzle)}`),
        button('↑', () => this.changePack(name, (ids) => moved(ids, id, -1)), 'Earlier'),
        button('↓', () => this.changePack(name, (ids) => moved(ids, id, 1)), 'Later'),
        button('×', () => this.changePack(name, (ids) => ids.filter((each) => each !== id)), 'Take it out'),
      ),
    );
    const heading = element('div', 'row', element('b', '', name), button('Copy link', () => copyLink({ pack: name })));
    return element('div', '', heading, element('ol', '', ...rows));
  }
}
