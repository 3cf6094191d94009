// Searching the catalog from the Design page.
import { element } from '../element';
import { type Entry, messageOf } from './api';
import { byId } from './page';
import { type Kind, parseBoard, parseCaps } from './rules';
import { BoardView } from './view';

const PAGE = 12;

export class Shelf {
  private latest = 0;

  constructor(
    private readonly ask: (path: string) => Promise<{ puzzles: Entry[] }>,
    private readonly open: (entry: Entry) => void,
  ) {}

  /** By what the form holds. With `skip`, adds to those shown. */
  async search(kind: Kind, skip = 0): Promise<void> {
    const query = new URLSearchParams({ kind, skip: `${skip}`, limit: `${PAGE}` });
    for (const [name, value] of new FormData(byId<HTMLFormElement>('search'))) query.set(name, `${value}`.trim());
    const turn = ++this.latest;
    let note = 'No puzzle matches.';
    const { puzzles } = await this.ask(`catalog?${query}`).catch((problem) => {
      note = messageOf(problem);
      return { puzzles: [] };
    });
    if (turn !== this.latest) return;
    const found = byId('found');
    if (skip === 0) found.replaceChildren();
    found.append(...puzzles.map((entry) => this.card(kind, entry)));
    if (found.childElementCount === 0) found.append(element('p', 'quiet', note));
    byId('more').hidden = puzzles.length < PAGE;
    byId('more').onclick = () => this.search(kind, skip + PAGE);
  }

  private card(kind: Kind, entry: Entry): HTMLElement {
    const view = new BoardView();
    view.show(parseBoard(kind, entry.board, parseCaps(entry.caps)));
    const facts = element('small', '', `${entry.name ? `level ${entry.level}, ` : ''}rated ${Math.round(entry.rating)}`);
    const card = element('button', 'card', view.svg, element('b', '', entry.name || `Level ${entry.level}`), facts);
    card.onclick = () => this.open(entry);
    return card;
  }
}
