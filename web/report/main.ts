// Draws the report that the page carries.
import { element } from '../element';
import { drawChart } from './chart';
import type { Block, ChartBlock, FigureBlock, MapBlock, Report } from './document';
import { formatNumber } from './look';
import { drawMap } from './map';
import { drawTable } from './table';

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
  if (block.kind === 'chart') drawChart(block, panel);
  else drawMap(block, panel);
  if (block.caption) panel.append(element('figcaption', '', block.caption));
}

function addBlock(page: HTMLElement, block: Block): void {
  switch (block.kind) {
    case 'heading':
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

const report = JSON.parse(document.getElementById('report')?.textContent ?? '') as Report;
const header = element(
  'header',
  '',
  element('span', 'brand', 'Throng'),
  element('h1', '', report.title),
  element('p', '', report.subtitle),
);
const page = document.body.appendChild(element('main', '', header));
for (const block of report.blocks) addBlock(page, block);
