// A shrine's puzzle, Lunar Lockout. The page only helps to write down the moves: the server judges.
import type { Riddle } from 'realm-schema';
import { distance, ownHero, type Realm } from '../realm';
import { byId, element, fill, onClick, setText } from './dom';

const REACH_METRES = 5;
const WAYS = [[-1, 0], [1, 0], [0, -1], [0, 1]];
// A link to the game may name one of the designers' packs. Joining rewrites the address, so read it first.
const pack = new URLSearchParams(location.search).get('pack') ?? '';

type Pin = { cell: string; isMarked: boolean; movesLeft: number };

const nameOf = (row: number, column: number): string => 'abcdefgh'[column] + (row + 1);

class Puzzle {
  readonly cells: string[][];
  readonly target: string;
  readonly moves: [string, string][] = [];
  held = '';
  private readonly start: Pin[];

  constructor(readonly riddle: Riddle) {
    const [grid, target] = riddle.board.split('@');
    const lines = grid.split('/').map((line) => [...line]);
    const middle = (lines.length - 1) >> 1;
    const caps = new Map(riddle.caps.split(' ').map((cap) => cap.split('=') as [string, string]));
    this.target = target ?? nameOf(middle, middle);
    this.cells = lines.map((line, row) => line.map((_, column) => nameOf(row, column)));
    this.start = this.cells.flat().flatMap((cell, index) => {
      const letter = lines.flat()[index];
      const movesLeft = Number(caps.get(cell) ?? Infinity);
      return letter === '.' ? [] : { cell, isMarked: letter === 'X', movesLeft };
    });
  }

  get pins(): Pin[] {
    const slide = (pins: Pin[], [from, to]: [string, string]): Pin[] =>
      pins
        .map((pin) => (pin.cell === from ? { ...pin, cell: to, movesLeft: pin.movesLeft - 1 } : pin))
        .filter((pin) => !pin.isMarked || pin.cell !== this.target);
    return this.moves.reduce(slide, this.start);
  }

  /** Where the held pin can stop. */
  get stops(): string[] {
    const { pins, cells, held } = this;
    if (!pins.find((pin) => pin.cell === held)?.movesLeft) return [];
    const row = cells.findIndex((line) => line.includes(held));
    const column = cells[row].indexOf(held);
    return WAYS.flatMap(([down, right]) => {
      const ahead = cells.map((_, far) => cells[row + down * (far + 1)]?.[column + right * (far + 1)]);
      const stopper = ahead.findIndex((cell) => pins.some((pin) => pin.cell === cell));
      return stopper > 0 ? ahead[stopper - 1] : [];
    });
  }

  touch(cell: string): void {
    if (this.stops.includes(cell)) this.moves.push([this.held, cell]);
    this.held = cell;
  }
}

function drawCell(puzzle: Puzzle, cell: string): HTMLButtonElement {
  const pin = puzzle.pins.find((each) => each.cell === cell);
  const count = pin && Number.isFinite(pin.movesLeft) ? `${pin.movesLeft}` : '';
  const button = element('button', '', pin ? element('i', pin.isMarked ? 'marked' : '', count) : '');
  button.ariaLabel = cell;
  button.classList.toggle('target', cell === puzzle.target);
  button.classList.toggle('lit', puzzle.stops.includes(cell) || (!!pin && cell === puzzle.held));
  return button;
}

export function startShrine(realm: Realm): () => void {
  let puzzle: Puzzle | undefined;
  const answer = (moves: string[][]): void => {
    const written = moves.map((move) => move.join('-')).join(' ');
    if (puzzle) realm.send('answer_riddle', { attempt: puzzle.riddle.attempt, moves: written });
  };
  const drawBoard = (shown: Puzzle): Node[] =>
    shown.cells.flat().map((cell) => {
      const button = drawCell(shown, cell);
      onClick(button, () => {
        shown.touch(cell);
        if (!shown.pins.some((pin) => pin.isMarked)) answer(shown.moves);
        refresh();
      });
      return button;
    });

  function refresh(): void {
    const hero = ownHero(realm)?.fields;
    const isNear = (at: { x: number; y: number }): boolean =>
      !!hero && distance(at, hero.position) < REACH_METRES;
    const isAtShrine = realm.all('shrine').some(({ fields }) => isNear(fields.position));
    if (!hero?.riddle.attempt) puzzle = undefined;
    else if (puzzle?.riddle.attempt !== hero.riddle.attempt) puzzle = new Puzzle(hero.riddle);
    byId('shrine').hidden = !isAtShrine || !!puzzle;
    byId('riddle').hidden = !isAtShrine || !puzzle;
    for (const id of ['pray', 'pray-daily', 'pray-pack']) byId<HTMLButtonElement>(id).disabled = hero?.awaits_shrine ?? true;
    const shown = puzzle;
    if (!shown) return;
    setText('riddle-moves', `${shown.moves.length} of ${shown.riddle.level} moves`);
    byId('riddle-board').style.setProperty('--side', `${shown.cells.length}`);
    fill('riddle-board', [shown.riddle.attempt, shown.moves, shown.held], () => drawBoard(shown));
  }

  setText('pray-pack', pack);
  byId('pray-pack').hidden = !pack;
  onClick(byId('pray'), () => realm.send('pray', { daily: false, pack: '' }));
  onClick(byId('pray-daily'), () => realm.send('pray', { daily: true, pack: '' }));
  onClick(byId('pray-pack'), () => realm.send('pray', { daily: false, pack }));
  onClick(byId('undo-riddle'), () => puzzle?.moves.pop());
  onClick(byId('leave-riddle'), () => answer([]));
  return refresh;
}
