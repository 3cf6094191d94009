// The edits that a designer can make to a board. Each gives a new board.
import { type Board, type Cell, type Kind, centreOf, isInside, isSame, parseBoard, pieceAt } from './rules';

export type Tool = 'piece' | 'marked' | 'target' | 'cap';

const HIGHEST_CAP = 4;

export function exampleBoard(kind: Kind): Board {
  return parseBoard(
    kind,
    kind === 'lunar' ? '....A/..B../.C.../...D./....X' : '.o...../...o..o/.o...../......./...o.../......./......./.......',
  );
}

/** Puts down the piece, or takes away one of the same sort. */
function toggle(board: Board, cell: Cell, marked: boolean): Board {
  const old = pieceAt(board, cell);
  const pieces = board.pieces.filter((piece) => piece !== old);
  const id = Math.max(-1, ...pieces.map((piece) => piece.id)) + 1;
  if (!old || (marked && !old.marked)) pieces.push({ row: cell.row, column: cell.column, id, marked });
  return { ...board, pieces };
}

/** From none through 1 and upwards to 0, and round again. */
function nextCap(cap?: number): number | undefined {
  if (cap === 0) return undefined;
  return ((cap ?? 0) + 1) % (Math.max(HIGHEST_CAP, cap ?? 0) + 1);
}

export function applyTool(board: Board, tool: Tool, cell: Cell): Board {
  if (tool === 'target') return { ...board, target: cell };
  if (tool !== 'cap') return toggle(board, cell, tool === 'marked');
  return { ...board, pieces: board.pieces.map((each) => (isSame(each, cell) ? { ...each, cap: nextCap(each.cap) } : each)) };
}

export function carry(board: Board, from: Cell, to: Cell): Board {
  if (pieceAt(board, to)) return board;
  return { ...board, pieces: board.pieces.map((piece) => (isSame(piece, from) ? { ...piece, ...to } : piece)) };
}

export function resize(board: Board, side: number): Board {
  const resized = { ...board, rows: side, columns: side, target: centreOf(side) };
  return { ...resized, pieces: board.pieces.filter((piece) => isInside(resized, piece)) };
}
