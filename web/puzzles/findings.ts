// An analysis, shown on the board and beside it.
import { element } from '../element';
import type { Analysis, Solution } from './api';
import { byId, plural } from './page';
import { cellOf } from './rules';
import type { BoardView } from './view';

export function showVerdict(text: string, mood: string, detail = ''): void {
  byId('verdict').textContent = text;
  byId('verdict').className = mood;
  byId('detail').textContent = detail;
}

export function showAnswer(analysis: Analysis): void {
  const { solvable, length }: Solution = analysis.within_caps ?? analysis;
  const entry = analysis.in_catalog;
  const place = entry ? `In the catalog at level ${entry.level}, served ${plural(entry.served, 'time')}.` : 'Not in the catalog.';
  const uncapped = analysis.within_caps && analysis.solvable ? `Without its caps it takes ${analysis.length}. ` : '';
  if (solvable === null) showVerdict('Too large to tell', 'warning', 'The search ran out of time.');
  else if (!solvable) showVerdict('Not solvable', 'warning', uncapped);
  else if (length === 0) showVerdict('Solved already', 'warning');
  else showVerdict(`Solvable in ${plural(length ?? 0, 'move')}`, 'success', uncapped + place);
}

/** Arrows on the first moves that win, and shades where an edit changes the answer. */
export function markBoard(view: BoardView, analysis: Analysis): void {
  for (const { cell, solvable, length } of analysis.edits ?? []) {
    if (solvable === null) view.shade(cellOf(cell), 'unknown', '?');
    else if (solvable !== analysis.solvable) view.shade(cellOf(cell), solvable ? 'mends' : 'breaks', solvable ? `${length}` : '×');
    /* In Fling! every edit changes the length, by one. */
    else if (length !== analysis.length && !('balls' in analysis)) view.shade(cellOf(cell), 'alters', `${length}`);
  }
  for (const { move, wins, length } of analysis.first_moves ?? []) {
    if (wins) view.arrow(move, (length ?? 0) + 1 === analysis.length ? 'best' : 'longer');
  }
}

function valueText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: 2 }) : '–';
}

export function showMetrics(analysis?: Analysis): void {
  const hidden = /^(solvable|in_catalog|first_moves|edits)$|solution$/;
  const rows = Object.entries(analysis ?? {})
    .filter(([name, value]) => !hidden.test(name) && (value === null || ['number', 'boolean'].includes(typeof value)))
    .map(([name, value]) => element('div', '', element('dt', '', name.replaceAll('_', ' ')), element('dd', '', valueText(value))));
  byId('metrics').replaceChildren(...rows);
}
