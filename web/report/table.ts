import { element } from '../element';
import type { TableBlock } from './document';
import { formatNumber } from './look';

function cellText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number') return formatNumber(value);
  return value === null || value === undefined ? '–' : JSON.stringify(value);
}

export function drawTable({ title, rows }: TableBlock): HTMLElement {
  const columns = Object.keys(rows[0] ?? {}).map((key) => ({
    key,
    style: rows.some((row) => typeof row[key] === 'number') ? 'number' : '',
  }));
  const head = columns.map(({ key, style }) => element('th', style, key.replaceAll('_', ' ')));
  const body = element('tbody');
  for (const row of rows) {
    body.append(element('tr', '', ...columns.map(({ key, style }) => element('td', style, cellText(row[key])))));
  }
  const table = element('table', '', element('thead', '', element('tr', '', ...head)), body);
  const scroller = rows.length > 40 ? 'scroller long' : 'scroller';
  return element('figure', 'wide', element('h3', '', title), element('div', scroller, table));
}
