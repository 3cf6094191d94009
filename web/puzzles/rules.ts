// Lunar Lockout and Fling!, so that a move shows at once. The server has the last word.

export type Kind = 'lunar' | 'fling';

export interface Cell {
  row: number;
  column: number;
}

export interface Piece extends Cell {
  id: number;
  marked: boolean;
  /** Moves left, if it is capped. */
  cap?: number;
}

export interface Board {
  kind: Kind;
  rows: number;
  columns: number;
  target?: Cell;
  pieces: Piece[];
}

/** One piece's part in a move. */
export interface Slide {
  id: number;
  from: Cell;
  to: Cell;
  leaves: boolean;
}

export interface Move {
  text: string;
  slides: Slide[];
  after: Board;
}

export const directions = {
  up: { row: -1, column: 0 },
  down: { row: 1, column: 0 },
  left: { row: 0, column: -1 },
  right: { row: 0, column: 1 },
};
export type Direction = keyof typeof directions;
export const allDirections = Object.keys(directions) as Direction[];

export const cellName = (cell: Cell): string => String.fromCharCode(97 + cell.column) + (cell.row + 1);
export const cellOf = (name: string): Cell => ({ row: Number(name.slice(1)) - 1, column: name.charCodeAt(0) - 97 });
export const isSame = (first: Cell, second: Cell): boolean => first.row === second.row && first.column === second.column;
export const stepFrom = (cell: Cell, way: Cell): Cell => ({ row: cell.row + way.row, column: cell.column + way.column });
export const pieceAt = (board: Board, cell: Cell): Piece | undefined => board.pieces.find((each) => isSame(each, cell));
export const centreOf = (side: number): Cell => ({ row: (side - 1) >> 1, column: (side - 1) >> 1 });

export function isInside(board: Board, { row, column }: Cell): boolean {
  return row >= 0 && column >= 0 && row < board.rows && column < board.columns;
}

export function cellsOf({ rows, columns }: Board): Cell[] {
  return Array.from({ length: rows * columns }, (_, index) => ({ row: Math.floor(index / columns), column: index % columns }));
}

/** Whether parseBoard can read it. A draft may be one though it is no puzzle yet. */
export function isPrinted(kind: Kind, text: string): boolean {
  if (kind === 'fling') return /^([.o]{7}\/){7}[.o]{7}$/.test(text);
  const lines = text.split('@')[0].split('/');
  return /^([.oA-Z]{3,8}\/){2,7}[.oA-Z]{3,8}(@[a-h][1-8])?$/.test(text) && lines.every((line) => line.length === lines.length);
}

/** Reads a board as the server prints it. */
export function parseBoard(kind: Kind, text: string, caps: Record<string, number> = {}): Board {
  const [grid, target] = text.split('@');
  const lines = grid.split('/');
  const board: Board = { kind, rows: lines.length, columns: lines[0].length, pieces: [] };
  if (kind === 'lunar') board.target = target ? cellOf(target) : centreOf(board.rows);
  for (const cell of cellsOf(board)) {
    const letter = lines[cell.row][cell.column];
    const marked = kind === 'lunar' && letter === 'X';
    if (letter !== '.') board.pieces.push({ ...cell, id: board.pieces.length, marked, cap: caps[cellName(cell)] });
  }
  return board;
}

export function printBoard(board: Board): string {
  const lines = Array.from({ length: board.rows }, () => Array<string>(board.columns).fill('.'));
  for (const { row, column, marked } of board.pieces) lines[row][column] = marked ? 'X' : 'o';
  const { target } = board;
  const suffix = target && !isSame(target, centreOf(board.rows)) ? `@${cellName(target)}` : '';
  return lines.map((line) => line.join('')).join('/') + suffix;
}

export function printCaps(board: Board): string {
  return board.pieces.flatMap((piece) => (piece.cap === undefined ? [] : `${cellName(piece)}=${piece.cap}`)).join(' ');
}

export function parseCaps(text: string): Record<string, number> {
  return Object.fromEntries([...text.matchAll(/([a-p]\d+)=(\d+)/g)].map(([, cell, cap]) => [cell, Number(cap)]));
}

export function isSolved(board: Board): boolean {
  return board.kind === 'fling' ? board.pieces.length <= 1 : !board.pieces.some((piece) => piece.marked);
}

/** Slides until another piece stops it, or one cell past the edge. */
function slide(board: Board, piece: Piece, way: Cell): { slide: Slide; hits?: Piece } {
  const from = { row: piece.row, column: piece.column };
  let to = from;
  while (isInside(board, to) && !pieceAt(board, stepFrom(to, way))) to = stepFrom(to, way);
  const hits = pieceAt(board, stepFrom(to, way));
  return { slide: { id: piece.id, from, to, leaves: !hits }, hits };
}

/** The move, or why there is none. */
export function tryMove(board: Board, piece: Piece, direction: Direction): Move | string {
  const way = directions[direction];
  let { slide: last, hits } = slide(board, piece, way);
  const slides = [last];
  if (piece.cap === 0) return 'That piece has no moves left.';
  if (!hits) return board.kind === 'lunar' ? 'Nothing would stop it that way.' : 'There is no ball to hit that way.';
  if (isSame(last.to, piece)) return 'Its neighbour is in the way.';
  last.leaves = piece.marked && board.target !== undefined && isSame(last.to, board.target);
  while (board.kind === 'fling' && hits) {
    ({ slide: last, hits } = slide(board, hits, way));
    slides.push(last);
  }
  const pieces = board.pieces.flatMap((each) => {
    const own = slides.find(({ id }) => id === each.id);
    const cap = each === piece && each.cap !== undefined ? each.cap - 1 : each.cap;
    return own?.leaves ? [] : { ...each, ...own?.to, cap };
  });
  return { text: `${cellName(piece)}-${cellName(slides[0].to)}`, slides, after: { ...board, pieces } };
}

export function movesOf(board: Board, piece: Piece): Move[] {
  return allDirections.map((way) => tryMove(board, piece, way)).filter((move): move is Move => typeof move !== 'string');
}

export function findMove(board: Board, text: string): Move | undefined {
  const piece = pieceAt(board, cellOf(text.split('-')[0]));
  return piece && movesOf(board, piece).find((move) => move.text === text);
}
