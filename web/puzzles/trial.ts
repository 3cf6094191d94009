// Playing a draft on the Design page. The server hears nothing of it, so it counts in no figure.
import { byId, plural } from './page';
import { PlayableBoard } from './playable';
import { type Board, isSolved } from './rules';

const stage = byId('trial-stage');
const playable = new PlayableBoard(showProgress, tell);
let fewestMoves = 0;

function tell(text: string): void {
  byId('trial-message').textContent = text;
}

function showProgress(): void {
  const { board, moves } = playable;
  const isWon = board !== undefined && isSolved(board);
  stage.classList.toggle('won', isWon);
  if (isWon) tell(`Solved in ${plural(moves.length, 'move')}. The best is ${fewestMoves}.`);
  else tell(`${moves.length} of ${plural(fewestMoves, 'move')}`);
}

export function tryBoard(board: Board, length: number): void {
  fewestMoves = length;
  playable.setUp(board);
  byId<HTMLDialogElement>('trial').showModal();
}

stage.append(playable.view.svg);
stage.onkeydown = (event) => {
  if (event.key !== 'Escape' && playable.pressKey(event.key)) event.preventDefault();
};
byId('trial-undo').onclick = () => playable.takeBack(1);
byId('trial-restart').onclick = () => playable.takeBack(Infinity);
