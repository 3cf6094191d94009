// Watches `throng forecast train --http`, and stops and resumes it.
import { addBlock } from '../report/blocks';
import { destroyCharts } from '../report/chart';
import type { Report } from '../report/document';
import { watchForStaleness } from '../staleness';

interface Training {
  state: 'training' | 'stopped' | 'converged';
  era: number;
  failure?: string;
  report?: Report;
}

const POLL_MS = 300;
const PATIENCE_MS = 10_000;

const [subject, status, charts] = ['#subject', '#state', '#charts'].map((selector) => document.querySelector(selector) as HTMLElement);
const button = document.querySelector('button') as HTMLButtonElement;
/** The era whose charts are shown, if they are known to be this run's. */
let shownEra: number | undefined;

function draw({ subtitle, blocks }: Report): void {
  subject.textContent = subtitle;
  // The page would otherwise be short for a moment, and lose its place.
  charts.style.minHeight = `${charts.offsetHeight}px`;
  destroyCharts(charts);
  charts.replaceChildren();
  for (const block of blocks) addBlock(charts, block);
  charts.style.minHeight = '';
}

function describe({ state, era, failure }: Training): string {
  if (failure) return `Era ${era} is not saved: ${failure}`;
  if (state === 'converged') return `Converged after ${era} eras. The best is saved.`;
  return state === 'stopped' ? `Stopped after era ${era}, which is saved.` : `Training era ${era + 1}…`;
}

const noteAnswer = watchForStaleness((seconds) => {
  Object.assign(status, { textContent: `No answer for ${seconds} s. What is shown may be out of date.`, className: 'stale' });
  button.disabled = true;
  shownEra = undefined;
});

async function ask(path: string, method = 'GET'): Promise<void> {
  const key = encodeURIComponent(new URLSearchParams(location.hash.slice(1)).get('key') ?? '');
  const response = await fetch(`/v1/${path}`, { method, headers: { authorization: `Bearer ${key}` }, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 401) {
    noteAnswer();
    Object.assign(status, { textContent: 'Open the address with #key= that this training printed.', className: 'stale' });
    button.disabled = true;
    shownEra = undefined;
  }
  if (!response.ok) return;
  const training = (await response.json()) as Training;
  noteAnswer();
  Object.assign(status, { textContent: describe(training), className: training.failure ? 'stale' : '' });
  button.textContent = training.state === 'stopped' ? 'Resume' : 'Stop';
  button.disabled = training.state === 'converged';
  if (!training.report) return;
  draw(training.report);
  shownEra = training.era;
}

/** A failure shows as staleness. */
async function poll(): Promise<void> {
  await ask(`training?era=${shownEra ?? 0}`).catch(() => undefined);
  setTimeout(() => void poll(), POLL_MS);
}

button.onclick = () => void ask(button.textContent === 'Stop' ? 'stop' : 'resume', 'POST').catch(() => undefined);
void poll();
