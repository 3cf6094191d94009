// A board as SVG, one unit to a cell.
import { type Board, type Cell, type Move, type Piece, cellName, cellOf, cellsOf, isInside } from './rules';

const MS_A_CELL = 55;
const HELPER_HUES = [205, 150, 45, 270, 180, 320, 95, 235];

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

const placeOf = ({ row, column }: Cell): string => `translate(${column + 0.5}px, ${row + 0.5}px)`;

function square({ row, column }: Cell, className: string): SVGElement {
  return shape('rect', { class: className, x: column + 0.04, y: row + 0.04, width: 0.92, height: 0.92, rx: 0.14 });
}

function drawPiece(piece: Piece): SVGElement {
  const fill = piece.marked ? '#f0564a' : `hsl(${HELPER_HUES[piece.id % HELPER_HUES.length]} 62% 60%)`;
  const group = shape(
    'g',
    { class: 'piece', 'data-cell': cellName(piece) },
    shape('circle', { r: 0.35, cy: 0.04, fill: '#0006' }),
    shape('circle', { r: 0.35, fill }),
    piece.marked
      ? shape('path', { class: 'cross', d: 'M-.13-.13.13.13M.13-.13-.13.13' })
      : shape('ellipse', { cx: -0.1, cy: -0.14, rx: 0.13, ry: 0.08, fill: '#fff5', transform: 'rotate(-20)' }),
  );
  if (piece.cap !== undefined) {
    group.append(
      shape('circle', { class: piece.cap ? 'cap' : 'cap spent', cx: 0.28, cy: 0.28, r: 0.16 }),
      shape('text', { class: 'cap-count', x: 0.28, y: 0.28 }, String(piece.cap)),
    );
  }
  group.style.transform = placeOf(piece);
  return group;
}

export class BoardView {
  readonly svg = shape('svg', { class: 'board' });
  private board?: Board;
  private readonly pieces = new Map<number, SVGElement>();
  private readonly under = shape('g', {});
  private readonly over = shape('g', { class: 'marks' });

  show(board: Board): void {
    this.board = board;
    this.pieces.clear();
    for (const piece of board.pieces) this.pieces.set(piece.id, drawPiece(piece));
    const { target } = board;
    const rings = target
      ? [0.4, 0.26].map((r) => shape('circle', { class: 'target', cx: target.column + 0.5, cy: target.row + 0.5, r }))
      : [];
    this.clearMarks();
    this.svg.setAttribute('viewBox', `-0.1 -0.1 ${board.columns + 0.2} ${board.rows + 0.2}`);
    const cells = cellsOf(board).map((cell) => square(cell, 'cell'));
    this.svg.replaceChildren(...cells, this.under, ...rings, ...this.pieces.values(), this.over);
  }

  /** Shows the board after the move at once, and lets its pieces catch up, one after another. */
  play(before: Board, move: Move): void {
    this.show(move.after);
    const scale = matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : 1;
    let delay = 0;
    for (const { id, from, to, leaves } of move.slides) {
      const leaver = leaves && before.pieces.find((piece) => piece.id === id);
      const group = leaver ? this.svg.insertBefore(drawPiece({ ...leaver, ...to }), this.over) : this.pieces.get(id);
      const cells = Math.abs(to.row - from.row) + Math.abs(to.column - from.column);
      const duration = scale * (40 + MS_A_CELL * cells);
      group?.animate({ transform: [placeOf(from), placeOf(to)] }, { duration, delay, fill: 'backwards' });
      delay += duration;
      /* The last X stays in sight, at home. */
      const stays = leaver && leaver.marked && !move.after.pieces.some((piece) => piece.marked);
      if (leaves && !stays) group?.animate({ opacity: [1, 0] }, { duration: scale * 140, delay: delay - 60, fill: 'both' });
    }
  }

  /** Moves a piece a little way from its cell, under a finger. */
  lean(piece: Piece, by: Cell): void {
    const group = this.pieces.get(piece.id);
    if (group) group.style.transform = placeOf({ row: piece.row + by.row, column: piece.column + by.column });
  }

  clearMarks(): void {
    this.under.replaceChildren();
    this.over.replaceChildren();
  }

  shade(cell: Cell, className: string, label = ''): void {
    this.under.append(square(cell, className));
    if (label) this.over.append(shape('text', { class: 'corner', x: cell.column + 0.11, y: cell.row + 0.2 }, label));
  }

  /** A short arrow out of the piece that makes the move. */
  arrow(move: string, className: string): void {
    const [from, to] = move.split('-').map(cellOf);
    const degrees = (Math.atan2(to.row - from.row, to.column - from.column) * 180) / Math.PI;
    const transform = `translate(${from.column + 0.5} ${from.row + 0.5}) rotate(${degrees})`;
    this.over.append(shape('path', { class: `arrow ${className}`, transform, d: 'M.24-.06H.5V-.17L.74 0 .5.17V.06H.24z' }));
  }

  /** In cells, with fractions. */
  pointOf({ clientX, clientY }: MouseEvent): Cell {
    const matrix = (this.svg as SVGSVGElement).getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(matrix);
    return { row: y, column: x };
  }

  cellAt(event: MouseEvent): Cell | undefined {
    const { row, column } = this.pointOf(event);
    const cell = { row: Math.floor(row), column: Math.floor(column) };
    return this.board && isInside(this.board, cell) ? cell : undefined;
  }
}
