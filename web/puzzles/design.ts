// The Design page.
import { element } from '../element';
import { type Analysis, type Entry, Refusal, ask, messageOf } from './api';
import { type Tool, applyTool, carry, exampleBoard, resize } from './draft';
import { markBoard, showAnswer, showMetrics, showVerdict } from './findings';
import { arrowKeys, byId, enable, onChoice, press, takeFromAddress } from './page';
import * as rules from './rules';
import type { Board, Cell, Kind, Move } from './rules';
import { Shelf } from './shelf';
import { BoardView } from './view';

const KEY = 'throng-admin-key';
const view = new BoardView();
const text = byId<HTMLInputElement>('text');
const title = byId<HTMLInputElement>('name');
const earlier: Board[] = [];
let key = takeFromAddress('key') ?? sessionStorage.getItem(KEY) ?? '';
let board = exampleBoard('lunar');
let tool: Tool = 'piece';
let analysis: Analysis | undefined;
let solution: Move[] = [];
let step = 0;
let cursor: Cell | undefined;

async function askAsAdmin<Answer>(path: string, body?: object): Promise<Answer> {
  try {
    const answer = await ask<Answer>(path, key, body);
    sessionStorage.setItem(KEY, key);
    return answer;
  } catch (problem) {
    const dialog = byId<HTMLDialogElement>('sign-in');
    if (problem instanceof Refusal && [401, 403].includes(problem.status) && !dialog.open) {
      byId('refused').hidden = key === '';
      dialog.showModal();
    }
    throw problem;
  }
}

const shelf = new Shelf(askAsAdmin, (entry) => {
  title.value = entry.name;
  edit(rules.parseBoard(board.kind, entry.board, rules.parseCaps(entry.caps)));
  scrollTo({ top: 0, behavior: 'smooth' });
});

function draftOf(drafted: Board): { kind: Kind; board: string; caps: string } {
  return { kind: drafted.kind, board: rules.printBoard(drafted), caps: rules.printCaps(drafted) };
}

function showStep(wanted: number): void {
  const before = solution[step - 1]?.after ?? board;
  if (wanted === step + 1) view.play(before, solution[step]);
  else view.show(solution[wanted - 1]?.after ?? board);
  step = wanted;
  if (step === 0 && analysis) markBoard(view, analysis);
  if (step > 0 && step < solution.length) view.arrow(solution[step].text, 'best');
  if (step === 0 && cursor) view.shade(cursor, 'cursor');
  enable('back', step > 0);
  enable('forward', step < solution.length);
  press('solution', String(step));
}

function listSolution(): void {
  solution = [];
  for (const move of (analysis?.within_caps ?? analysis)?.solution ?? []) {
    const played = rules.findMove(solution.at(-1)?.after ?? board, move);
    if (played) solution.push(played);
  }
  const names = solution.length ? ['start', ...solution.map((move) => move.text)] : [];
  byId('solution').replaceChildren(...names.map((name, index) => Object.assign(element('button', '', name), { value: index })));
  onChoice('solution', (value) => showStep(Number(value)));
  enable('save', solution.length > 0);
  step = 0;
  showStep(0);
}

/** Runs for one board at a time. Edits made meanwhile are taken together when it ends. */
function forLatestBoard(path: string, take: (found: Analysis | string) => void): () => Promise<void> {
  let isRunning = false;
  return async () => {
    if (isRunning) return;
    isRunning = true;
    for (let asked; asked !== board; ) {
      asked = board;
      const found = await askAsAdmin<Analysis>(path, draftOf(asked)).catch(messageOf);
      if (asked === board) take(found);
    }
    isRunning = false;
  };
}

/** The edits take a search for each cell, so they come after the rest, and hold up nothing. */
const analyseEdits = forLatestBoard('analyse/edits', (found) => {
  if (typeof found === 'string') return;
  analysis = found;
  showMetrics(found);
  if (step === 0) showStep(0);
});

const analyse = forLatestBoard('analyse', (found) => {
  byId('findings').ariaBusy = 'false';
  if (typeof found !== 'string') analysis ??= found;
  showMetrics(analysis);
  if (typeof found === 'string') return showVerdict('No answer yet', 'warning', found);
  showAnswer(found);
  listSolution();
  if (!analysis?.edits) void analyseEdits();
});

function chooseTool(chosen: string): void {
  tool = chosen as Tool;
  press('tools', tool);
}

function show(next: Board): void {
  const isOtherKind = next.kind !== board.kind;
  board = next;
  document.body.dataset.kind = board.kind;
  press('kinds', board.kind);
  text.value = rules.printBoard(board);
  byId<HTMLSelectElement>('size').value = String(board.rows);
  byId('saved').textContent = '';
  enable('undo', earlier.length > 0);
  const address = new URLSearchParams(Object.entries(draftOf(board)).filter(([, value]) => value));
  history.replaceState(null, '', `#${address}`.replaceAll('%2F', '/'));
  analysis = undefined;
  listSolution();
  byId('findings').ariaBusy = 'true';
  void analyse();
  if (!isOtherKind) return;
  cursor = undefined;
  chooseTool('piece');
  void shelf.search(board.kind);
}

function edit(next: Board): void {
  earlier.push(board);
  show(next);
}

/** The server reads it, since it takes ids and every spelling of a board. */
async function load(kind: Kind, typed: string, caps: string): Promise<void> {
  const found = await askAsAdmin<Analysis>('analyse', { kind, board: typed }).catch(messageOf);
  if (typeof found !== 'string') return edit(rules.parseBoard(kind, String(found.board), rules.parseCaps(caps)));
  showVerdict('That is not a board', 'warning', found);
}

async function start(): Promise<void> {
  const address = new URLSearchParams(location.hash.slice(1));
  const typed = address.get('board');
  const kind = (address.get('kind') ?? typed)?.startsWith('fling') ? 'fling' : 'lunar';
  analysis = undefined;
  listSolution();
  if (typed) await load(kind, typed, address.get('caps') ?? '');
  else show(exampleBoard(kind));
  await shelf.search(board.kind);
}

async function save(): Promise<void> {
  const body = { ...draftOf(board), name: title.value.trim() };
  const saved = await askAsAdmin<{ added: boolean; puzzle: Entry }>('catalog', body).catch(messageOf);
  if (typeof saved === 'string') return void (byId('saved').textContent = saved);
  const kept = saved.puzzle.caps === body.caps ? '' : ', and keeps the caps that it had';
  byId('saved').textContent = saved.added ? `Saved at level ${saved.puzzle.level}.` : `It was there already${kept}.`;
  if (analysis) showAnswer({ ...analysis, in_catalog: saved.puzzle });
  await shelf.search(board.kind);
}

async function share(): Promise<void> {
  try {
    await navigator.clipboard.writeText(location.href);
    byId('saved').textContent = 'The link is copied.';
  } catch {
    byId('saved').textContent = `Share this link: ${location.href}`;
  }
}

let pressed: Cell | undefined;
view.svg.onpointerdown = (event) => (pressed = view.cellAt(event));
view.svg.onpointerup = (event) => {
  const cell = view.cellAt(event);
  cursor = undefined;
  if (step > 0) showStep(0);
  else if (cell && pressed) edit(rules.isSame(cell, pressed) ? applyTool(board, tool, cell) : carry(board, pressed, cell));
  pressed = undefined;
};
byId('stage').onkeydown = (event) => {
  const direction = arrowKeys[event.key];
  if (!direction && event.key !== ' ') return;
  event.preventDefault();
  const next = cursor && direction ? rules.stepFrom(cursor, rules.directions[direction]) : (cursor ?? { row: 0, column: 0 });
  if (rules.isInside(board, next)) cursor = next;
  if (direction) showStep(0);
  else edit(applyTool(board, tool, next));
};
byId('stage').append(view.svg);
onChoice('kinds', (kind) => edit(exampleBoard(kind as Kind)));
onChoice('tools', chooseTool);
byId<HTMLSelectElement>('size').onchange = () => edit(resize(board, Number(byId<HTMLSelectElement>('size').value)));
byId('clear').onclick = () => edit({ ...board, pieces: [] });
byId('undo').onclick = () => show(earlier.pop() ?? board);
byId('back').onclick = () => showStep(step - 1);
byId('forward').onclick = () => showStep(step + 1);
byId('save').onclick = save;
byId('share').onclick = share;
text.onchange = () => load(board.kind, text.value, '');
byId('search').oninput = () => shelf.search(board.kind);
byId('search').onsubmit = (event) => event.preventDefault();
byId('sign-in').onclose = () => {
  key = byId<HTMLInputElement>('key').value.trim();
  void start();
};
addEventListener('hashchange', () => {
  key = takeFromAddress('key') ?? key;
  void start();
});
void start();
