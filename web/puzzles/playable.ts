// A board that can be played: by dragging, by tapping a piece and then a cell, or by keyboard.
import { arrowKeys } from './page';
import * as rules from './rules';
import type { Board, Cell, Direction, Move, Piece } from './rules';
import { BoardView } from './view';

const LEAST_DRAG = 0.3;
const MOST_LEAN = 0.3;

function directionOf({ row, column }: Cell): Direction {
  if (Math.abs(column) > Math.abs(row)) return column > 0 ? 'right' : 'left';
  return row > 0 ? 'down' : 'up';
}

export class PlayableBoard {
  readonly view = new BoardView();
  moves: Move[] = [];
  isLocked = true;
  private start?: Board;
  private cursor?: Cell;
  private held?: number;
  private hint: { piece?: string; move?: string } = {};
  private drag?: { piece: Piece; from: Cell };

  constructor(
    private readonly changed: () => void,
    private readonly tell: (text: string) => void,
  ) {
    const { svg } = this.view;
    svg.onpointerdown = (event) => this.touch(event);
    svg.onpointermove = (event) => this.pull(event, false);
    svg.onpointerup = (event) => this.pull(event, true);
    svg.onpointercancel = () => this.drag && this.redraw();
  }

  get board(): Board | undefined {
    return this.moves.at(-1)?.after ?? this.start;
  }

  setUp(board: Board): void {
    this.start = board;
    this.cursor = undefined;
    this.isLocked = false;
    this.takeBack(Infinity);
  }

  takeBack(count: number): void {
    if (this.isLocked) return;
    this.moves.length = Math.max(this.moves.length - count, 0);
    this.held = undefined;
    this.hint = {};
    this.redraw();
    this.changed();
  }

  /** It stays until the position changes. */
  showHint(piece?: string, move?: string): void {
    this.hint = { piece, move };
    this.mark();
  }

  /** Arrows move the cursor, or the piece that Space has picked up. Returns whether it was used. */
  pressKey(key: string): boolean {
    const { board, heldPiece } = this;
    const direction = arrowKeys[key];
    if (this.isLocked || !board || (!direction && key !== ' ' && key !== 'Escape')) return false;
    if (direction && heldPiece) {
      this.cursor = heldPiece;
      this.move(heldPiece, direction);
      return true;
    }
    const next = this.cursor && direction && rules.stepFrom(this.cursor, rules.directions[direction]);
    if (next && rules.isInside(board, next)) this.cursor = next;
    this.cursor ??= board.pieces.find((piece) => piece.marked) ?? board.pieces[0];
    this.held = key === ' ' && !heldPiece ? rules.pieceAt(board, this.cursor)?.id : undefined;
    this.mark();
    return true;
  }

  private get heldPiece(): Piece | undefined {
    return this.board?.pieces.find(({ id }) => id === this.held);
  }

  private redraw(): void {
    this.drag = undefined;
    if (this.board) this.view.show(this.board);
    this.mark();
  }

  private mark(): void {
    const { board, heldPiece, view } = this;
    view.clearMarks();
    if (!board || rules.isSolved(board)) return;
    if (heldPiece) {
      view.shade(heldPiece, 'held');
      for (const move of rules.movesOf(board, heldPiece)) view.shade(move.slides[0].to, 'reach');
    } else if (this.cursor) {
      view.shade(this.cursor, 'cursor');
    }
    if (this.hint.piece) view.shade(rules.cellOf(this.hint.piece), 'hinted');
    if (this.hint.move) view.arrow(this.hint.move, 'best');
  }

  private move(piece: Piece, direction: Direction): void {
    const { board } = this;
    if (!board) return;
    const move = rules.tryMove(board, piece, direction);
    if (typeof move === 'string') {
      this.redraw();
      this.tell(move);
      return;
    }
    this.moves.push(move);
    this.hint = {};
    this.cursor &&= move.slides[0].to;
    this.view.play(board, move);
    this.mark();
    this.changed();
  }

  private touch(event: PointerEvent): void {
    const { board, heldPiece } = this;
    const cell = this.view.cellAt(event);
    if (this.isLocked || !board || !cell) return;
    const piece = rules.pieceAt(board, cell);
    this.cursor = undefined;
    if (!piece && heldPiece && (cell.row === heldPiece.row || cell.column === heldPiece.column)) {
      this.move(heldPiece, directionOf({ row: cell.row - heldPiece.row, column: cell.column - heldPiece.column }));
      return;
    }
    this.held = piece?.id;
    this.drag = piece && { piece, from: this.view.pointOf(event) };
    this.view.svg.setPointerCapture(event.pointerId);
    this.mark();
  }

  private pull(event: PointerEvent, isReleased: boolean): void {
    if (!this.drag) return;
    const { piece, from } = this.drag;
    const to = this.view.pointOf(event);
    const by = { row: to.row - from.row, column: to.column - from.column };
    const distance = Math.hypot(by.row, by.column);
    const way = rules.directions[directionOf(by)];
    const lean = isReleased ? 0 : Math.min(distance, MOST_LEAN);
    this.view.lean(piece, { row: way.row * lean, column: way.column * lean });
    if (!isReleased) return;
    this.drag = undefined;
    if (distance >= LEAST_DRAG) this.move(piece, directionOf(by));
  }
}
