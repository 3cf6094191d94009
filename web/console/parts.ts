// Tables, meters and buttons.
import { element } from '../element';

export type Cell = Node | string | number;

export function find<Found extends HTMLElement>(selector: string): Found {
  return document.querySelector(selector) as Found;
}

export function percent(share: number, digits = 0): string {
  return `${(100 * share).toFixed(digits)}%`;
}

export function meter(share: number): HTMLElement {
  const fill = element('i');
  fill.style.width = percent(Math.min(share, 1));
  return element('span', '', element('span', `meter ${share > 1 ? 'over' : share > 0.8 ? 'high' : ''}`, fill), percent(share));
}

export function button(label: string, act: () => void): HTMLButtonElement {
  return Object.assign(element('button', '', label), { onclick: act });
}

/** Fills a section, which is hidden while it has no rows. */
export function showTable(section: string, heads: string[], rows: Cell[][]): void {
  const line = (tag: 'th' | 'td', cells: Cell[]): HTMLElement =>
    element('tr', '', ...cells.map((cell) => element(tag, '', typeof cell === 'number' ? `${cell}` : cell)));
  find(section).hidden = rows.length === 0;
  find(`${section} > div`).replaceChildren(element('table', '', line('th', heads), ...rows.map((row) => line('td', row))));
}
