// The Play page.
import { element } from '../element';
import { type Hint, type Offer, Refusal, type Result, type Standing, ask, messageOf } from './api';
import { byId, enable, onChoice, plural, press, takeFromAddress } from './page';
import { type Kind, cellOf, isSolved, movesOf, parseBoard } from './rules';
import { Table } from './table';

const TOKEN = 'throng-puzzle-token';
const goals: Record<Kind, string> = {
  lunar: 'Stop the red pin on the ring. A pin slides until another stops it.',
  fling: 'Fling balls into each other until one is left. Neighbours cannot be flung.',
};

let token = takeFromAddress('token') ?? localStorage.getItem(TOKEN) ?? '';
let kind: Kind = new URLSearchParams(location.search).get('kind') === 'fling' ? 'fling' : 'lunar';
let offer: Offer | undefined;
let hintGrade = 0;
let isBusy = false;
/** What the big button does, once the puzzle is over or a request has failed. */
let proceed: (() => Promise<void>) | undefined;

const table = new Table(onChange, (text) => tell(text, 'warning'));
const playedMoves = (): string[] => table.moves.map((move) => move.text);

function tell(text: string, mood = ''): void {
  byId('message').textContent = text;
  byId('message').className = mood;
}

function refresh(): void {
  const isPlaying = offer !== undefined && !isBusy && !proceed;
  table.isLocked = !isPlaying;
  for (const id of ['undo', 'restart']) enable(id, isPlaying && table.moves.length > 0);
  enable('give-up', isPlaying);
  enable('hint', isPlaying && hintGrade < 3);
  byId('hint').textContent = ['Hint', 'Which piece?', 'Which way?', 'Hint'][hintGrade];
  byId('tools').hidden = proceed !== undefined;
  byId('proceed').hidden = proceed === undefined;
  byId('moves').textContent = offer ? `${table.moves.length} of ${plural(offer.level, 'move')}` : '';
}

/** One request at a time. All are safe to repeat, so a failed one is offered again. */
async function run(request: () => Promise<void>): Promise<void> {
  if (isBusy) return;
  isBusy = true;
  proceed = undefined;
  refresh();
  await request().catch((problem) => {
    tell(messageOf(problem), 'warning');
    byId('proceed').textContent = 'Try again';
    proceed = request;
  });
  isBusy = false;
  refresh();
}

function onChange(): void {
  const { board } = table;
  hintGrade = 0;
  if (!board) return;
  const isStuck = board.pieces.every((piece) => movesOf(board, piece).length === 0);
  if (isSolved(board)) void run(() => finish('', { moves: playedMoves() }));
  else tell(isStuck ? 'Nothing can move. Undo, or restart.' : goals[kind], isStuck ? 'warning' : '');
  refresh();
}

function signed(change: number): HTMLElement {
  return element('b', change < 0 ? 'loss' : 'gain', `${change < 0 ? '−' : '+'}${Math.abs(Math.round(change))}`);
}

async function showStanding(): Promise<void> {
  const standing = await ask<Standing>(`history?kind=${kind}&limit=9`, token);
  byId('rating').textContent = String(Math.round(standing.rating));
  byId('deviation').textContent = `±${Math.round(standing.deviation)}`;
  byId('player-level').textContent = String(standing.level);
  byId('solved').textContent = String(standing.solved);
  const rows = standing.attempts
    .filter(({ outcome }) => outcome !== 'open')
    .map(({ level, solved, length, rating_change }) =>
      element(
        'li',
        '',
        `Level ${level}`,
        element('small', '', solved ? plural(length ?? 0, 'move') : 'not solved'),
        signed(rating_change ?? 0),
      ),
    );
  byId('history').replaceChildren(...rows);
}

async function askForNext(): Promise<Offer> {
  try {
    if (token) return await ask<Offer>('next', token, { kind });
  } catch (problem) {
    if (!(problem instanceof Refusal && problem.status === 401)) throw problem;
  }
  ({ token } = await ask<{ token: string }>('tokens', '', {}));
  return ask<Offer>('next', token, { kind });
}

async function begin(): Promise<void> {
  press('kinds', kind);
  offer = await askForNext();
  localStorage.setItem(TOKEN, token);
  byId('title').textContent = offer.name ?? `Level ${offer.level}`;
  byId('stage').classList.remove('won');
  table.setUp(parseBoard(kind, offer.board, offer.caps));
  if (offer.notice) tell(`You have seen all there is at your level, so here is level ${offer.level}.`);
  await showStanding();
}

function verdict({ solved, length, optimum, score }: Result): string {
  if (!solved) return 'Given up. The next one will be easier.';
  const moves = length === optimum ? 'the fewest possible' : `the best is ${optimum}`;
  return `Solved in ${plural(length, 'move')}, ${moves}. Score ${Math.round(score * 100)}%.`;
}

async function finish(action: string, body: object): Promise<void> {
  const result = await ask<Result>(`attempts/${offer?.attempt}${action}`, token, body).catch((problem) => {
    /* It has ended in another tab. */
    if (problem instanceof Refusal && problem.status === 409) return undefined;
    throw problem;
  });
  if (!result) return begin();
  tell(`${verdict(result)} `, result.solved ? 'success' : '');
  byId('message').append(signed(result.rating_change));
  byId('stage').classList.toggle('won', result.solved);
  await showStanding();
  byId('proceed').textContent = 'Next puzzle';
  proceed = begin;
}

async function showHint(): Promise<void> {
  const body = { moves: playedMoves(), grade: hintGrade + 1 };
  const { solvable, length, piece, direction, move } = await ask<Hint>(`attempts/${offer?.attempt}/hint`, token, body);
  hintGrade = solvable ? hintGrade + 1 : 3;
  table.view.clearMarks();
  if (piece) table.view.shade(cellOf(piece), 'hinted');
  if (move) table.view.arrow(move, 'best');
  if (solvable === null) tell('This position is too large for a hint.', 'warning');
  else if (!solvable) tell('It cannot be solved from here. Undo, or restart.', 'warning');
  else if (piece) tell(`Move the highlighted piece${direction ? ` ${direction}` : ''}.`);
  else tell(`It can be solved from here in ${plural(length ?? 0, 'move')}.`);
}

byId('stage').append(table.view.svg);
byId('undo').onclick = () => table.takeBack(1);
byId('restart').onclick = () => table.takeBack(Infinity);
byId('hint').onclick = () => run(showHint);
byId('give-up').onclick = () => run(() => finish('/give-up', {}));
byId('proceed').onclick = () => proceed && run(proceed);
onChoice('kinds', (value) => {
  if (isBusy) return;
  kind = value as Kind;
  history.replaceState(null, '', `?kind=${kind}`);
  void run(begin);
});
addEventListener('keydown', (event) => {
  const isOnButton = event.target instanceof HTMLElement && event.target.matches('button:focus-visible, a');
  if (event.altKey || event.ctrlKey || event.metaKey || (isOnButton && [' ', 'Enter'].includes(event.key))) return;
  const button = { u: 'undo', z: 'undo', r: 'restart', h: 'hint', enter: 'proceed' }[event.key.toLowerCase()];
  if (button) byId(button).click();
  if (button || table.pressKey(event.key)) event.preventDefault();
  /* So that Space goes to the board from now on. */
  if (event.key.startsWith('Arrow')) (document.activeElement as HTMLElement | null)?.blur();
});
void run(begin);
