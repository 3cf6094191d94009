// A report in many like parts: one table of their headline figures, and below it the chosen part.
import { element } from '../element';
import type { Block, FigureBlock } from './document';
import { drawTable } from './table';

export type Part = { title: string; blocks: Block[] };

function figuresOf({ blocks }: Part): FigureBlock[] {
  return blocks.filter((block) => block.kind === 'figure');
}

const headOf = ({ title, unit }: FigureBlock): string => (unit ? `${title} (${unit})` : title);

/** A part with no figures has its text in their place, which says why. */
function rowOf(part: Part, index: number): Record<string, unknown> {
  const link = Object.assign(element('a', '', part.title), { href: `#part-${index + 1}` });
  const figures = figuresOf(part);
  if (figures.length === 0) return { name: link, note: part.blocks.find(({ kind }) => kind === 'text')?.title };
  return { name: link, ...Object.fromEntries(figures.map((figure) => [headOf(figure), figure.value])) };
}

function meansOf(parts: Part[]): Record<string, unknown> {
  const figures = parts.flatMap(figuresOf).filter(({ value }) => value !== null);
  const means = [...new Set(figures.map(headOf))].map((head) => {
    const alike = figures.filter((figure) => headOf(figure) === head);
    return [head, alike.reduce((sum, { value }) => sum + Number(value), 0) / alike.length];
  });
  const counted = parts.filter((part) => figuresOf(part).length > 0);
  return { name: element('b', '', `Mean of ${counted.length}`), ...Object.fromEntries(means) };
}

export function addParts(page: HTMLElement, parts: Part[], draw: (into: HTMLElement, block: Block) => void): void {
  const rows = [meansOf(parts), ...parts.map(rowOf)];
  page.append(element('div', 'panels', drawTable({ kind: 'table', title: 'Summary. Choose a name to see its charts.', rows })));
  const sections = parts.map(({ title }) => page.appendChild(element('section', '', element('h2', '', title))));

  const showChosen = (): void => {
    const asked = Number(location.hash.replace('#part-', '')) - 1;
    const chosen = parts[asked] ? asked : 0;
    sections.forEach((section, index) => (section.hidden = index !== chosen));
    // Each is drawn when it is first chosen.
    if (sections[chosen].childElementCount === 1) parts[chosen].blocks.forEach((block) => draw(sections[chosen], block));
    if (parts[asked]) sections[chosen].scrollIntoView();
  };
  addEventListener('hashchange', showChosen);
  showChosen();
}
