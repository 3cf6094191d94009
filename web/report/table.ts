import { element } from '../element';
import { formatNumber } from '../numbers';
import type { TableBlock } from './document';

function contentOf(value: unknown): Node | string {
  if (typeof value === 'string' || value instanceof Node) return value;
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number') return formatNumber(value);
  return value === null || value === undefined ? '–' : JSON.stringify(value);
}

export function drawTable({ title, rows }: TableBlock): HTMLElement {
  const columns = [...new Set(rows.flatMap(Object.keys))].map((key) => ({
    key,
    style: rows.some((row) => typeof row[key] === 'number') ? 'number' : '',
  }));
  const head = columns.map(({ key, style }) => element('th', style, key.replaceAll('_', ' ')));
  const body = element('tbody');
  for (const row of rows) {
    body.append(element('tr', '', ...columns.map(({ key, style }) => element('td', style, contentOf(row[key])))));
  }
  const table = element('table', '', element('thead', '', element('tr', '', ...head)), body);
  const scroller = rows.length > 40 ? 'scroller long' : 'scroller';
  return element('figure', 'wide', element('h3', '', title), element('div', scroller, table));
}
