// Lays a report's blocks into a page.
import { element } from '../element';
import { formatNumber } from '../numbers';
import { drawChart } from './chart';
import { condense } from './condense';
import type { Block, ChartBlock, FigureBlock, MapBlock } from './document';
import { drawMap } from './map';
import { drawTable } from './table';

const NARROW_PANEL_PIXELS = 560;

/** The row that the last block started, if it is of this kind; otherwise a new one. */
function rowIn(page: HTMLElement, kind: 'figures' | 'panels'): Element {
  const last = page.lastElementChild;
  return last?.className === kind ? last : page.appendChild(element('div', kind));
}

function drawFigure({ title, value, unit }: FigureBlock): HTMLElement {
  const number = element('strong', '', formatNumber(value), element('small', '', unit));
  return element('div', '', number, title);
}

function addPanel(page: HTMLElement, block: ChartBlock | MapBlock): void {
  const panel = element('figure', block.wide ? 'wide' : '', element('h3', '', block.title));
  rowIn(page, 'panels').append(panel);
  // One that is not wide may yet have to share its row.
  const pixels = block.wide ? panel.clientWidth : Math.min(panel.clientWidth, NARROW_PANEL_PIXELS);
  const shown = block.kind === 'chart' ? condense(block, pixels) : block;
  if (shown.kind === 'chart') drawChart(shown, panel);
  else drawMap(shown, panel);
  if (shown.caption) panel.append(element('figcaption', '', shown.caption));
}

export function addBlock(page: HTMLElement, block: Block): void {
  switch (block.kind) {
    case 'heading':
    case 'part':
      return page.append(element('h2', '', block.title));
    case 'text':
      return page.append(element('p', '', block.title));
    case 'figure':
      return rowIn(page, 'figures').append(drawFigure(block));
    case 'table':
      return rowIn(page, 'panels').append(drawTable(block));
    default:
      return addPanel(page, block);
  }
}
