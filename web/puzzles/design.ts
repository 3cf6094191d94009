// The Design page.
import { element } from '../element';
import { type Analysis, type Entry, ask, isRefusal, messageOf } from './api';
import { type Tool, applyTool, carry, exampleBoard, resize } from './draft';
import { markBoard, reportOf, showAnswer, showMetrics, showVerdict } from './findings';
import { CatalogLists } from './lists';
import { copyLink, notify } from './notice';
import { arrowKeys, byId, enable, onChoice, press, takeFromAddress } from './page';
import * as rules from './rules';
import type { Board, Cell, Kind, Move } from './rules';
import { SeriesEditor } from './series_editor';
import { tryBoard } from './trial';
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
    if (isRefusal(problem, 401, 403) && !dialog.open) {
      byId('refused').hidden = key === '';
      dialog.showModal();
    }
    throw problem;
  }
}

const series = new SeriesEditor(askAsAdmin);
const lists = new CatalogLists(askAsAdmin, open, (entry) => {
  if (analysis?.in_catalog?.id === entry.id) showEntry(entry);
  void series.show(board.kind);
});

function open(entry: Entry): void {
  edit(rules.parseBoard(board.kind, entry.board, rules.parseCaps(entry.caps)));
  scrollTo({ top: 0, behavior: 'smooth' });
}

async function showCatalog(): Promise<void> {
  await Promise.all([lists.search(board.kind), series.show(board.kind)]);
}

/** What the catalog has of the board in hand. */
function showEntry(entry: Entry | null): void {
  if (analysis) {
    analysis.in_catalog = entry;
    showAnswer(analysis);
  }
  byId<HTMLFieldSetElement>('publish').disabled = !entry || entry.retired;
}

function draftOf(drafted: Board): { kind: Kind; board: string; caps: string } {
  return { kind: drafted.kind, board: rules.printBoard(drafted), caps: rules.printCaps(drafted) };
}

function showStep(wanted: number): void {
  const before = solution[step - 1]?.after ?? board;
  if (wanted === step + 1) view.play(before, solution[step]);
  else view.show(solution[wanted - 1]?.after ?? board);
  step = wanted;
  if (step === 0 && analysis) markBoard(view, reportOf(analysis));
  if (step > 0 && step < solution.length) view.arrow(solution[step].text, 'best');
  if (step === 0 && cursor) view.shade(cursor, 'cursor');
  enable('back', step > 0);
  enable('forward', step < solution.length);
  press('solution', String(step));
}

function listSolution(): void {
  solution = [];
  for (const move of (analysis && reportOf(analysis).solution) ?? []) {
    const played = rules.findMove(solution.at(-1)?.after ?? board, move);
    if (played) solution.push(played);
  }
  const names = solution.length ? ['start', ...solution.map((move) => move.text)] : [];
  byId('solution').replaceChildren(...names.map((name, index) => Object.assign(element('button', '', name), { value: index })));
  onChoice('solution', (value) => showStep(Number(value)));
  enable('save', solution.length > 0);
  enable('try', solution.length > 0);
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
  /* It may have been saved since this was asked. */
  analysis = { ...found, in_catalog: analysis?.in_catalog ?? found.in_catalog };
  showMetrics(found);
  if (step === 0) showStep(0);
});

const analyse = forLatestBoard('analyse', (found) => {
  byId('findings').ariaBusy = 'false';
  if (typeof found !== 'string') analysis ??= found;
  showMetrics(analysis);
  if (typeof found === 'string') return showVerdict('No answer yet', 'warning', found);
  showEntry(found.in_catalog);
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
  enable('undo', earlier.length > 0);
  const address = new URLSearchParams(Object.entries(draftOf(board)).filter(([, value]) => value));
  history.replaceState(null, '', `#${address}`.replaceAll('%2F', '/'));
  analysis = undefined;
  showEntry(null);
  listSolution();
  byId('findings').ariaBusy = 'true';
  void analyse();
  if (!isOtherKind) return;
  cursor = undefined;
  chooseTool('piece');
  void showCatalog();
}

function edit(next: Board): void {
  earlier.push(board);
  show(next);
}

/** The server reads ids and every spelling of a board, but refuses a draft that is no puzzle yet. */
async function load(kind: Kind, typed: string, caps: string, take: (loaded: Board) => void): Promise<void> {
  if (rules.isPrinted(kind, typed)) return take(rules.parseBoard(kind, typed, rules.parseCaps(caps)));
  const found = await askAsAdmin<Analysis>('analyse', { kind, board: typed }).catch(messageOf);
  if (typeof found === 'string') return showVerdict('That is not a board', 'warning', found);
  take(rules.parseBoard(kind, String(found.board), rules.parseCaps(caps)));
}

async function start(): Promise<void> {
  const address = new URLSearchParams(location.hash.slice(1));
  const typed = address.get('board');
  const kind = (address.get('kind') ?? typed)?.startsWith('fling') ? 'fling' : 'lunar';
  analysis = undefined;
  listSolution();
  const caps = address.get('caps') ?? '';
  if (typed) await load(kind, typed, caps, show);
  else show(exampleBoard(kind));
  await showCatalog();
}

async function save(): Promise<void> {
  const saving = board;
  const body = { ...draftOf(saving), name: title.value.trim() };
  const saved = await askAsAdmin<{ added: boolean; puzzle: Entry }>('catalog', body).catch(messageOf);
  if (typeof saved === 'string') return notify(saved);
  const { name, caps, level } = saved.puzzle;
  const named = name && name !== body.name ? `, as “${name}”. Rename it in the list below` : '';
  const capped = caps === body.caps ? '' : ' It keeps the caps that it had.';
  notify(saved.added ? `Saved at level ${level}.` : `It was there already${named}.${capped}`);
  title.value = '';
  if (saving === board) showEntry(saved.puzzle);
  await lists.search(board.kind);
}

function chooseKind(kind: Kind): void {
  if (kind !== board.kind) edit(earlier.filter((each) => each.kind === kind).at(-1) ?? exampleBoard(kind));
}

const savedId = (): string => analysis?.in_catalog?.id ?? '';

function onSubmit(id: string, act: () => unknown): void {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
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
onChoice('kinds', (kind) => chooseKind(kind as Kind));
onChoice('tools', chooseTool);
byId<HTMLSelectElement>('size').onchange = () => edit(resize(board, Number(byId<HTMLSelectElement>('size').value)));
byId('clear').onclick = () => edit({ ...board, pieces: [] });
byId('undo').onclick = () => show(earlier.pop() ?? board);
byId('back').onclick = () => showStep(step - 1);
byId('forward').onclick = () => showStep(step + 1);
byId('save').onclick = save;
byId('try').onclick = () => tryBoard(board, solution.length);
byId('share').onclick = () => copyLink({ id: savedId() });
onSubmit('to-pack', () => series.addToPack(byId<HTMLInputElement>('pack').value.trim(), savedId()));
onSubmit('to-day', () => series.setDay(byId<HTMLInputElement>('day').value, savedId()));
text.onchange = () => load(board.kind, text.value, '', edit);
byId('search').oninput = () => lists.search(board.kind);
onSubmit('search', () => lists.search(board.kind));
byId('sign-in').onclose = () => {
  key = byId<HTMLInputElement>('key').value.trim();
  void start();
};
addEventListener('hashchange', () => {
  key = takeFromAddress('key') ?? key;
  void start();
});
void start();
