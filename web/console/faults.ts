// What has crashed game code.
import { element, keyed } from '../element';
import { ask } from './api';
import { button, showTable } from './parts';

interface Fault {
  fault: number;
  time: string;
  shard: number;
  in: string;
  entity: string | null;
  account: string | null;
  type: string | null;
  fields: object | null;
  state: string;
  measures: string[];
  because_of: number | null;
  backtrace: string | null;
}

type Act = (action: string, body: object, done: string) => void;

/** Those whose details are showing. */
const opened = new Set<number>();

function describe(each: Fault): Node {
  const lines = [
    `Shard ${each.shard}${each.entity ? `, entity ${each.entity}` : ''}, at ${new Date(each.time).toLocaleString()}`,
    each.because_of ? `Kept because of fault ${each.because_of}` : '',
    each.fields ? JSON.stringify(each.fields) : '',
    each.backtrace ?? '',
  ];
  const summary = element('summary', '', `${each.in} ${each.type ?? ''}`);
  const details = element('details', '', summary, element('pre', '', lines.filter(Boolean).join('\n')));
  details.open = opened.has(each.fault);
  summary.onclick = () => opened.delete(each.fault) || opened.add(each.fault);
  return keyed('details', details);
}

function controlsFor({ fault, state, measures }: Fault, act: Act): Node {
  const retry = button('Retry', () => act('faults/retry', { fault }, `Fault ${fault} is tried again.`));
  const discard = button('Discard', () => {
    if (confirm(`Destroy what is kept for fault ${fault}? That cannot be undone.`))
      act('faults/discard', { fault }, `Fault ${fault} is discarded.`);
  });
  if (state === 'kept') return element('span', '', retry, discard);
  return element('span', '', measures.length ? retry : '');
}

export async function showFaults(act: Act): Promise<void> {
  const page = await ask<{ faults: Fault[] }>('admin/faults?limit=20').catch(() => undefined);
  if (!page) return;
  showTable(
    '#faults',
    ['Fault', 'In', 'Account', 'State', 'Measures', ''],
    page.faults.map((each) => [
      each.fault,
      describe(each),
      each.account ?? '',
      each.state,
      each.measures.join(', ').replaceAll('_', ' '),
      controlsFor(each, act),
    ]),
  );
}
