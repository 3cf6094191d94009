// The Design page's two lists: designed puzzles, with how players fared, and generated ones.
import { element } from '../element';
import { type Asker, type Entry, messageOf } from './api';
import { copyLink, notify } from './notice';
import { button, byId, plural } from './page';
import { type Kind, parseBoard, parseCaps } from './rules';
import { BoardView } from './view';

const PAGE = 12;

type List = 'designed' | 'generated';

function faring({ served, ended, solved }: Entry): string {
  if (served === 0) return 'Nobody has had it yet.';
  const success = ended ? `, solved ${solved} of ${ended} (${Math.round((100 * solved) / ended)}%)` : '';
  return `Played ${plural(served, 'time')}${success}.`;
}

export class CatalogLists {
  private readonly searches = { designed: 0, generated: 0 };

  constructor(
    private readonly ask: Asker,
    private readonly open: (entry: Entry) => void,
    private readonly changed: (entry: Entry) => void,
  ) {}

  /** By what the form holds. */
  async search(kind: Kind): Promise<void> {
    await Promise.all([this.fill('designed', kind, 0), this.fill('generated', kind, 0)]);
  }

  /** With `skip`, adds to those shown. */
  private async fill(list: List, kind: Kind, skip: number): Promise<void> {
    const query = new URLSearchParams({ kind, designed: list === 'designed' ? '1' : '0', skip: `${skip}`, limit: `${PAGE}` });
    for (const [name, value] of new FormData(byId<HTMLFormElement>('search'))) query.set(name, `${value}`.trim());
    const turn = ++this.searches[list];
    const answer = await this.ask<{ puzzles: Entry[] }>(`catalog?${query}`).catch(messageOf);
    if (turn !== this.searches[list]) return;
    const puzzles = typeof answer === 'string' ? [] : answer.puzzles;
    const shown = byId(list);
    if (skip === 0) shown.replaceChildren();
    shown.append(...puzzles.map((entry) => (list === 'designed' ? this.designedRow(kind, entry) : this.generatedCard(kind, entry))));
    if (typeof answer === 'string') shown.append(element('p', 'warning', answer));
    else if (shown.childElementCount === 0) shown.append(element('p', 'quiet', 'No puzzle matches.'));
    byId(`more-${list}`).hidden = puzzles.length < PAGE;
    byId(`more-${list}`).onclick = () => this.fill(list, kind, skip + PAGE);
  }

  private card(kind: Kind, entry: Entry, ...captions: HTMLElement[]): HTMLElement {
    const view = new BoardView();
    view.show(parseBoard(kind, entry.board, parseCaps(entry.caps)));
    const card = element('button', 'card', view.svg, ...captions);
    card.title = 'Open';
    card.onclick = () => this.open(entry);
    return card;
  }

  private generatedCard(kind: Kind, entry: Entry): HTMLElement {
    return this.card(kind, entry, element('b', '', `Level ${entry.level}`), element('small', '', `rated ${Math.round(entry.rating)}`));
  }

  private designedRow(kind: Kind, entry: Entry): HTMLElement {
    const name = Object.assign(element('input'), { value: entry.name, placeholder: 'No name', maxLength: 60, ariaLabel: 'Name' });
    const change = async (body: object, done: string): Promise<void> => {
      const changed = await this.ask<Entry>(`catalog/${entry.id}`, body).catch(messageOf);
      if (typeof changed === 'string') return notify(changed);
      notify(done);
      row.replaceWith(this.designedRow(kind, changed));
      this.changed(changed);
    };
    const rename = button('Rename', () => change({ name: name.value.trim() }, 'Renamed.'));
    name.onkeydown = (event) => {
      if (event.key === 'Enter') rename.click();
    };
    const retire = entry.retired
      ? button('Restore', () => change({ retired: false }, 'Players can get it again.'))
      : button('Retire', () => change({ retired: true }, 'Retired: no player gets it from now on.'));
    const links = entry.retired ? [] : [button('Link', () => copyLink({ id: entry.id }), 'Copy its link')];
    const facts = `${entry.retired ? 'Retired. ' : ''}Level ${entry.level}, rated ${Math.round(entry.rating)}. ${faring(entry)}`;
    const details = element('div', '', name, element('small', '', facts), element('div', 'row', rename, retire, ...links));
    const row = element('div', entry.retired ? 'entry retired' : 'entry', this.card(kind, entry), details);
    return row;
  }
}
