// An analysis, shown on the board and beside it.
import { element } from '../element';
import type { Analysis, Report } from './api';
import { byId, plural } from './page';
import { cellOf } from './rules';
import type { BoardView } from './view';

export function showVerdict(text: string, mood: string, detail = ''): void {
  byId('verdict').textContent = text;
  byId('verdict').className = mood;
  byId('detail').textContent = detail;
}

/** What holds for a player, who must keep to the caps. */
export const reportOf = (analysis: Analysis): Report => analysis.within_caps ?? analysis;

function placeOf(analysis: Analysis): string {
  const entry = analysis.in_catalog;
  if (!entry) return 'Not in the catalog.';
  const name = entry.name ? ` as “${entry.name}”` : '';
  const hasOtherCaps = Boolean(entry.caps) !== Boolean(analysis.within_caps) || entry.level !== reportOf(analysis).length;
  const caps = hasOtherCaps ? ' with other caps' : '';
  return `In the catalog${caps} at level ${entry.level}${name}, ${entry.retired ? 'retired' : `served ${plural(entry.served, 'time')}`}.`;
}

export function showAnswer(analysis: Analysis): void {
  const { solvable, length } = reportOf(analysis);
  const uncapped = analysis.within_caps && analysis.solvable ? `Without its caps it takes ${analysis.length}. ` : '';
  if (solvable === null) showVerdict('Too large to tell', 'warning', 'The search ran out of time.');
  else if (!solvable) showVerdict('Not solvable', 'warning', uncapped);
  else if (length === 0) showVerdict('Solved already', 'warning');
  else showVerdict(`Solvable in ${plural(length ?? 0, 'move')}`, 'success', uncapped + placeOf(analysis));
}

/** Arrows on the first moves that win, and shades where an edit changes the answer. */
export function markBoard(view: BoardView, report: Report): void {
  for (const { cell, solvable, length } of report.edits ?? []) {
    const shade = (className: string, label = `${length}`): void => view.shade(cellOf(cell), className, label);
    if (solvable === null) shade('unknown', '?');
    else if (solvable && !report.solvable) shade('mends');
    else if (!solvable && report.solvable) shade('breaks', '×');
    else if (length !== report.length) shade(Number(length) > Number(report.length) ? 'harder' : 'easier');
  }
  for (const { move, wins, length } of report.first_moves ?? []) {
    if (wins) view.arrow(move, (length ?? 0) + 1 === report.length ? 'best' : 'longer');
  }
}

function valueText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: 2 }) : '–';
}

export function showMetrics(analysis?: Analysis): void {
  const hidden = /^(solvable|in_catalog|first_moves|edits)$|solution$/;
  const rows = Object.entries(analysis ? reportOf(analysis) : {})
    .filter(([name, value]) => !hidden.test(name) && (value === null || ['number', 'boolean'].includes(typeof value)))
    .map(([name, value]) => element('div', '', element('dt', '', name.replaceAll('_', ' ')), element('dd', '', valueText(value))));
  byId('metrics').replaceChildren(...rows);
}
