// Beside the Play page's board: the player's rating, their latest results, and what else to play.
import { element } from '../element';
import type { Asker, Offer, Pack, Standing } from './api';
import { byId, playLink, plural } from './page';

export function signed(change: number): HTMLElement {
  return element('b', change < 0 ? 'loss' : 'gain', `${change < 0 ? '−' : '+'}${Math.abs(Math.round(change))}`);
}

function showFigures(standing: Standing): void {
  byId('rating').textContent = String(Math.round(standing.rating));
  byId('deviation').textContent = `±${Math.round(standing.deviation)}`;
  byId('player-level').textContent = String(standing.level);
  byId('solved').textContent = String(standing.solved);
  const rows = standing.attempts
    .filter(({ outcome }) => outcome !== 'open')
    .map(({ level, solved, length, rated, rating_change }) =>
      element(
        'li',
        '',
        `Level ${level}`,
        element('small', '', solved ? plural(length ?? 0, 'move') : 'not solved'),
        rated ? signed(rating_change ?? 0) : element('small', '', 'not rated'),
      ),
    );
  byId('history').replaceChildren(...rows);
}

function marked(link: HTMLElement, isCurrent: boolean): HTMLElement {
  link.ariaCurrent = String(isCurrent);
  return link;
}

function packRow({ name, puzzles }: Pack, offer?: Offer): HTMLElement {
  const isOpen = offer?.pack === name;
  const places = puzzles.map(({ solved }, index) => {
    const place = String(index + 1);
    return marked(playLink(place, { pack: name, place }, solved ? 'solved' : ''), offer?.place === index + 1);
  });
  const count = element('small', '', ` ${puzzles.filter(({ solved }) => solved).length} of ${puzzles.length} solved`);
  const row = element('div', '', marked(playLink(name, { pack: name }), isOpen), count);
  if (isOpen) row.append(element('div', 'places', ...places));
  return row;
}

/** A failure here is shown, and stops no play. */
export async function showStanding(ask: Asker, kind: string, isDealt: boolean, offer?: Offer): Promise<void> {
  try {
    const [standing, { packs }] = await Promise.all([
      ask<Standing>(`history?kind=${kind}&limit=9`),
      ask<{ packs: Pack[] }>(`packs?kind=${kind}`),
    ]);
    showFigures(standing);
    byId('series').replaceChildren(
      marked(playLink('Puzzles at your level', { kind }), isDealt),
      marked(playLink('Puzzle of the day', { kind, daily: '1' }), offer?.day !== undefined),
      ...packs.filter(({ puzzles }) => puzzles.length > 0).map((pack) => packRow(pack, offer)),
    );
    byId('stale').hidden = true;
  } catch {
    byId('stale').hidden = false;
  }
}
