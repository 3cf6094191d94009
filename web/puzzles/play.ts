// The Play page.
import { type Asker, type Hint, type Offer, type Puzzle, type Result, ask, isRefusal, messageOf } from './api';
import { byId, enable, onChoice, playAddress, plural, press } from './page';
import { PlayableBoard } from './playable';
import { type Kind, isSolved, movesOf, parseBoard } from './rules';
import { showStanding, signed } from './standing';
import { Tokens } from './tokens';

const SLOW_MS = 1500;
const HINTS = ['Hint', 'Which piece?', 'Which way?'];
const goals: Record<Kind, string> = {
  lunar: 'Stop the red pin on the ring. A pin slides until another stops it.',
  fling: 'Fling balls into each other until one is left. Neighbours cannot be flung.',
};

type Step = () => Promise<void>;

/** What the address asks for. With none of these, the server chooses. */
type Wish = Partial<Record<'id' | 'pack' | 'place' | 'daily', string>>;

const address = new URLSearchParams(location.search);
const tokens = new Tokens();
const askAsPlayer: Asker = (path, body) => ask(path, tokens.current, body);
const playable = new PlayableBoard(onChange, (text) => tell(text, 'warning'));
let kind: Kind = address.get('kind') === 'fling' ? 'fling' : 'lunar';
let wish: Wish = Object.fromEntries([...address].filter(([name, value]) => value && ['id', 'pack', 'place', 'daily'].includes(name)));
let puzzle: Puzzle | undefined;
/** Absent while somebody who cannot sign in plays a link. */
let offer: Offer | undefined;
let hintGrade = 0;
let isBusy = false;
/** What the big button does, once the puzzle is over or a request has failed. */
let proceed: Step | undefined;

const playedMoves = (): string[] => playable.moves.map((move) => move.text);
const percent = (share: number): string => `${Math.round(share * 100)}%`;

function tell(text: string, mood = ''): void {
  byId('message').textContent = text;
  byId('message').className = mood;
}

function offerStep(label: string, step: Step): void {
  byId('proceed').textContent = label;
  proceed = step;
}

function refresh(): void {
  const isPlaying = puzzle !== undefined && !isBusy && !proceed;
  const hasHint = offer !== undefined && hintGrade < HINTS.length;
  playable.isLocked = !isPlaying;
  for (const id of ['undo', 'restart']) enable(id, isPlaying && playable.moves.length > 0);
  enable('give-up', isPlaying && offer !== undefined);
  enable('hint', isPlaying && hasHint);
  byId('hint-name').textContent = HINTS[hintGrade] ?? 'Hint';
  byId('hint-cost').textContent = offer && hasHint ? `costs ${percent(1 / HINTS.length / offer.level)} of score` : '';
  byId('proceed').hidden = proceed === undefined;
  byId('moves').textContent = puzzle ? `${playable.moves.length} of ${plural(puzzle.level, 'move')}` : '';
}

function offerAnotherPlayer(): void {
  tell(tokens.isFromLink ? 'The sign-in in this link is not valid, or has expired.' : 'Your sign-in is no longer accepted.', 'warning');
  offerStep(tokens.hasEarlier ? 'Go on as before' : 'Play as a new guest', () => {
    tokens.passOverCurrent();
    return begin();
  });
}

/** Every failure leaves a way on. All requests are safe to repeat. */
function recover(problem: unknown, step: Step): void {
  if (isRefusal(problem, 401) && tokens.current) return offerAnotherPlayer();
  if (isRefusal(problem, 409) && problem.result) return showResult(problem.result, 'This puzzle was ended in another tab. ');
  const isFinished = isRefusal(problem, 409) && problem.isFinished;
  if (isFinished) tell(wish.daily ? "You have solved today's puzzle." : 'You have solved the whole pack.', 'success');
  else tell(messageOf(problem), 'warning');
  if (isFinished || isRefusal(problem, 400, 403, 404, 410)) offerStep('More puzzles', () => beginWith({}));
  else if (step !== showHint) offerStep('Try again', step);
  if (isFinished) void showStanding(askAsPlayer, kind, false);
}

/** One request at a time. */
async function run(step: Step): Promise<void> {
  if (isBusy) return;
  isBusy = true;
  proceed = undefined;
  refresh();
  const slow = setTimeout(() => tell('Waiting for the server…'), SLOW_MS);
  await step().catch((problem) => recover(problem, step));
  clearTimeout(slow);
  isBusy = false;
  refresh();
}

function onChange(): void {
  const { board } = playable;
  hintGrade = 0;
  if (!board) return;
  const isStuck = board.pieces.every((piece) => movesOf(board, piece).length === 0);
  if (isSolved(board)) void run(offer ? () => finish('', { moves: playedMoves() }) : finishUnscored);
  else if (isStuck) tell('Nothing can move. Undo, or restart.', 'warning');
  else tell(goals[kind]);
  refresh();
}

function titleOf({ name, level }: Puzzle): string {
  const own = name ?? `Level ${level}`;
  if (offer?.pack) return `${offer.pack} ${offer.place}/${offer.places}: ${own}`;
  return offer?.day ? `Today: ${own}` : own;
}

function setUp(given: Puzzle): void {
  puzzle = given;
  kind = given.kind;
  press('kinds', kind);
  byId('title').textContent = titleOf(given);
  byId('stage').classList.remove('won');
  byId('standing').hidden = !offer;
  playable.setUp(parseBoard(kind, given.board, given.caps));
}

const refreshStanding = (): void => void showStanding(askAsPlayer, kind, Object.keys(wish).length === 0, offer);

async function begin(): Promise<void> {
  try {
    await tokens.becomeGuestIfNobody();
  } catch (problem) {
    /* Anyone may play a link, even where guests may not. */
    if (!isRefusal(problem, 401) || !wish.id) throw problem;
    offer = undefined;
    return setUp(await ask<Puzzle>(`shared/${encodeURIComponent(wish.id)}`, ''));
  }
  offer = await askAsPlayer<Offer>('next', { ...wish, kind, daily: wish.daily !== undefined });
  tokens.keepCurrent();
  setUp(offer);
  if (!offer.rated) tell(`${goals[kind]} You have met this one, so it is not rated.`);
  else if (offer.wanted_level) tell(`Level ${offer.wanted_level} has nothing new for you, so here is level ${offer.level}.`);
  refreshStanding();
}

function beginWith(next: Wish): Promise<void> {
  wish = next;
  history.replaceState(null, '', playAddress({ kind, ...next }));
  return begin();
}

function verdict({ solved, length, optimum, score }: Result): string {
  if (!solved) return 'Not solved.';
  const moves = length === optimum ? 'the fewest possible' : `the best is ${optimum}`;
  return `Solved in ${plural(length, 'move')}, ${moves}. Score ${percent(score)}.`;
}

function showResult(result: Result, preface = ''): void {
  tell(`${preface}${verdict(result)} `, result.solved ? 'success' : '');
  if (offer?.rated) byId('message').append(signed(result.rating_change));
  byId('stage').classList.toggle('won', result.solved);
  const wasAskedFor = Object.keys(wish).length > 0;
  if (wasAskedFor && !result.solved) offerStep('Try it again', begin);
  else offerStep('Next puzzle', () => beginWith(wish.pack ? { pack: wish.pack } : {}));
  refreshStanding();
}

async function finish(action: string, body: object): Promise<void> {
  showResult(await askAsPlayer<Result>(`attempts/${offer?.attempt}${action}`, body));
}

async function finishUnscored(): Promise<void> {
  tell(`Solved in ${plural(playable.moves.length, 'move')}. The best is ${puzzle?.level}.`, 'success');
  byId('stage').classList.add('won');
  offerStep('Play it again', begin);
}

function hintText({ solvable, length, piece, direction }: Hint): string {
  if (solvable === null) return 'This position is too large for a hint.';
  if (!solvable) return 'It cannot be solved from here. Undo, or restart.';
  if (piece) return `Move the highlighted piece${direction ? ` ${direction}` : ''}.`;
  return `It can be solved from here in ${plural(length ?? 0, 'move')}.`;
}

async function showHint(): Promise<void> {
  const hint = await askAsPlayer<Hint>(`attempts/${offer?.attempt}/hint`, { moves: playedMoves(), grade: hintGrade + 1 });
  hintGrade = hint.solvable ? hintGrade + 1 : HINTS.length;
  playable.showHint(hint.piece, hint.move);
  tell(`${hintText(hint)} Hints have cost ${percent(hint.help)}.`, hint.solvable ? '' : 'warning');
}

byId('stage').append(playable.view.svg);
byId('undo').onclick = () => playable.takeBack(1);
byId('restart').onclick = () => playable.takeBack(Infinity);
byId('hint').onclick = () => run(showHint);
byId('give-up').onclick = () => run(() => finish('/give-up', {}));
byId('proceed').onclick = () => proceed && run(proceed);
press('kinds', kind);
onChoice('kinds', (chosen) => {
  if (chosen !== kind) location.assign(playAddress({ kind: chosen }));
});
/* A link that differs only in its token does not load the page again. */
addEventListener('hashchange', () => location.reload());
addEventListener('keydown', (event) => {
  const isOnButton = event.target instanceof HTMLElement && event.target.matches('button:focus-visible, a');
  if (event.altKey || event.ctrlKey || event.metaKey || (isOnButton && [' ', 'Enter'].includes(event.key))) return;
  const pressed = { u: 'undo', z: 'undo', r: 'restart', h: 'hint', enter: 'proceed' }[event.key.toLowerCase()];
  if (pressed) byId(pressed).click();
  if (pressed || playable.pressKey(event.key)) event.preventDefault();
  /* So that Space goes to the board from now on. */
  if (event.key.startsWith('Arrow')) (document.activeElement as HTMLElement | null)?.blur();
});
void run(begin);
