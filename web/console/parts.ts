// Tables, meters and buttons.
import { element, keyed, updateChildren } from '../element';

export type Cell = Node | string | number;

export function find<Found extends HTMLElement>(selector: string): Found {
  return document.querySelector(selector) as Found;
}

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

export function notify(text: string): void {
  Object.assign(find('#notice'), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (find('#notice').hidden = true), 5000);
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function meter(share: number): HTMLElement {
  const fill = element('i');
  fill.style.width = percent(Math.min(share, 1));
  return element('span', '', element('span', `meter ${share > 1 ? 'over' : share > 0.8 ? 'high' : ''}`, fill), percent(share));
}

export function button(label: string, act: () => void): HTMLButtonElement {
  return keyed(label, Object.assign(element('button', '', label), { onclick: act }));
}

export function line(tag: 'th' | 'td', cells: Cell[]): HTMLElement {
  return element('tr', '', ...cells.map((cell) => element(tag, '', typeof cell === 'number' ? `${cell}` : cell)));
}

/**
 * Fills a section, which is hidden while it has no rows. A row is known by its first cell, so a
 * button that has the focus goes on meaning the same server when others come and go.
 */
export function showTable(section: string, heads: string[], rows: Cell[][]): void {
  const seen = new Map<string, number>();
  const lines = rows.map((row) => {
    const made = line('td', row);
    const name = made.firstChild?.textContent ?? '';
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return keyed(`${name} ${seen.get(name)}`, made);
  });
  find(section).hidden = rows.length === 0;
  updateChildren(find(`${section} > div`), element('table', '', line('th', heads), ...lines));
}
