// Draws the report that the page carries.
import { element } from '../element';
import { addBlock } from './blocks';
import type { Report } from './document';
import { formatTime } from './format';
import { addParts, type Part } from './parts';

const report = JSON.parse(document.getElementById('report')?.textContent ?? '') as Report;
const header = element(
  'header',
  '',
  element('span', 'brand', 'Throng'),
  element('h1', '', report.title),
  element('p', '', report.subtitle),
);
const page = document.body.appendChild(element('main', '', header));
if (report.validUntil !== undefined && report.validUntil * 1000 < Date.now())
  header.append(element('p', 'stale', `This is out of date: it looks ahead only to ${formatTime(report.validUntil)} UTC.`));

const parts: Part[] = [];
for (const block of report.blocks) {
  if (block.kind === 'part') parts.push({ title: block.title, blocks: [] });
  else if (parts.length > 0) parts[parts.length - 1].blocks.push(block);
  else addBlock(page, block);
}
if (parts.length > 0) addParts(page, parts, addBlock);
