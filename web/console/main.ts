// The operator's view of a running world, and its controls.
import { element, keyed, updateChildren } from '../element';
import { formatNumber } from '../numbers';
import { watchForStaleness } from '../staleness';
import { ask, Refusal, type Server, type Shard, type Steering } from './api';
import { LoadChart } from './chart';
import { showContent } from './content';
import { closeDesk, openDesk } from './desk/desk';
import { showFaults } from './faults';
import { isSameRegion, WorldMap } from './map';
import { button, type Cell, find, meter, notify, percent, showTable } from './parts';
import { showReleases } from './releases';

const area = find<HTMLSelectElement>('#area');
area.onchange = () => choose(undefined);
const map = new WorldMap(find('#map'), (shard) => choose(shard));
const chart = new LoadChart(find('#chart'));
let latest: Steering | undefined;
let chosen: number | undefined;
/** Why the last refresh failed, if it did. */
let failure = '';
/** The servers that were silent in the last answer, and those that were in the one before too. */
let suspects: number[] = [];
let silent: number[] = [];

function act(action: string, body: object, done: string): void {
  notify('Waiting for the server…');
  ask<{ hold_seconds?: number }>(`admin/${action}`, body).then(
    ({ hold_seconds }) => notify(hold_seconds ? `${done} It holds for ${formatNumber(hold_seconds / 60)} min.` : done),
    (problem: Error) => notify(problem.message),
  );
}

/** For the actions that go into steering's log. */
function operate(action: string, body: object, done: string): void {
  act(action, { ...body, author: 'console' }, done);
}

function choose(shard: number | undefined): void {
  chosen = shard;
  if (!latest) return;
  showChosen(latest);
  map.draw(latest, area.value, chosen);
}

function listAreas({ areas }: Steering): void {
  const options = areas.map(({ name, lasting, players }) =>
    keyed(name, new Option(`${name} · ${lasting ? `${players} playing` : 'instance'}`, name)),
  );
  updateChildren(area, keyed('', new Option('Open world', '')), ...options);
  area.hidden = areas.length === 0;
}

function nameOf({ role, id, area: label }: Shard): string {
  return `${role} ${id}${label ? ` (${label === '*' ? 'shared' : label})` : ''}`;
}

function sharesSide({ region: a }: Shard, { region: b }: Shard): boolean {
  const meets = (axis: number): boolean =>
    a[1 - axis] === b[1 - axis] && a[3 - axis] === b[3 - axis] && (a[axis] === b[axis + 2] || b[axis] === a[axis + 2]);
  return meets(0) || meets(1);
}

function controlsFor(shard: Shard, all: Shard[]): Node[] {
  const change = (label: string, action: string, more = {}): Node =>
    button(label, () => operate(action, { shard: shard.id, ...more }, `${label}: begun.`));
  const move = change('Move to another node', 'move');
  if (shard.role !== 'zone') return [move];
  const zones = all.filter((each) => each.role === 'zone' && !each.closing);
  const own = zones.filter((each) => each.area === shard.area);
  const canRejoin = shard.area !== null && shard.area !== '*' && own.every((each) => isSameRegion(shard, each));
  const neighbours = (canRejoin ? zones.filter((each) => each.area === '*') : own.filter((each) => sharesSide(shard, each))).filter(
    (each) => zones.find((other) => isSameRegion(each, other)) === each,
  );
  return [
    change('Split', 'split'),
    change('Add a replica', 'add-replica'),
    ...(zones.filter((each) => isSameRegion(shard, each)).length > 1 ? [change('Remove a replica', 'remove-replica')] : []),
    ...neighbours.map(({ id }) => change(`Merge with ${id}`, 'merge', { other: id })),
    move,
  ];
}

function showFigures({ servers, shards, contracts, microseconds }: Steering): void {
  const count = (role: string): number => servers.filter((each) => each.role === role).length;
  const open = (role: string): number => shards.filter((each) => each.role === role && !each.closing).length;
  const figures = [
    ['Players', servers.reduce((sum, each) => sum + (each.players ?? 0), 0), `${contracts.queued} queued`],
    ['Servers', servers.length, `nodes ${count('node')}, mirrors ${count('mirror')}`],
    ['Zone shards', open('zone'), `for instances ${open('instance')}`],
    ['Contracts held', `${formatNumber(100 * contracts.held)}%`, `${contracts.open} open, ${contracts.too_slow + contracts.too_far} broken`],
    ['Latency', `${Math.round(contracts.latency_ms)} ms`, 'mean round trip, to a tick'],
    ['A player costs', `${Math.round(microseconds.mirror_player + microseconds.shard_player)} µs`, 'a tick, as learnt'],
  ];
  const cards = figures.map(([label, value, note]) =>
    element('div', '', `${label}`, element('strong', '', value.toLocaleString()), element('small', '', `${note}`)),
  );
  updateChildren(find('#figures'), ...cards);
}

function loadOf(server: Server): Cell {
  if (silent.includes(server.id)) return element('span', 'silent', 'silent');
  if (server.state !== 'serving') return server.state;
  return element('span', '', meter(server.load), server.shed_percent ? ', sheds detail' : '');
}

function loadOfShard(shard: Shard): Cell {
  if (silent.includes(shard.node)) return element('span', 'silent', 'silent');
  const note = shard.closing ? ', closing' : shard.full ? ', full' : '';
  return element('span', '', meter(shard.load), note);
}

function showTables({ servers, shards, hosters, reservations }: Steering): void {
  showTable(
    '#servers',
    ['Server', 'Hoster', 'Load', 'Has', 'CPU', 'Memory', 'Sends', ''],
    servers.map((each) => [
      `${each.role} ${each.id || ''}`,
      each.hoster ?? 'by hand',
      loadOf(each),
      each.role === 'node' ? `${each.shards} ${each.shards === 1 ? 'shard' : 'shards'}` : `${each.players} of ${each.capacity}`,
      percent(each.cpu),
      `${Math.round(each.memory_bytes / 1e6)} MB`,
      each.role === 'node' ? '' : `${(((each.bytes_per_second ?? 0) * 8) / 1e6).toFixed(1)} Mbit/s`,
      each.state === 'serving' ? button('Drain', () => operate('drain', { process: each.id }, 'Draining has begun.')) : '',
    ]),
  );
  showTable(
    '#shards',
    ['Shard', 'Node', 'Load', 'Expected', 'Players', 'Entities', 'Tick'],
    shards.map((each) => [
      button(nameOf(each), () => choose(each.id)),
      each.node,
      loadOfShard(each),
      percent(each.expected),
      each.players,
      each.entities,
      `${each.tick_ms.toFixed(2)} ms`,
    ]),
  );
  showTable(
    '#hosters',
    ['Hoster', 'Region', 'State', 'Servers', 'Offers', 'Price an hour'],
    hosters.map((each) => [each.name, each.region, each.state, `${each.servers} of ${each.capacity}`, each.offer, each.price]),
  );
  showTable(
    '#reservations',
    ['Name', 'Region', 'Taken', 'From', 'Until', ''],
    reservations.map(({ name, region, players, taken, from, until }) => [
      name,
      region,
      `${taken} of ${players}`,
      new Date(from).toLocaleString(),
      new Date(until).toLocaleString(),
      button('Cancel', () => operate('cancel', { name }, 'It is cancelled.')),
    ]),
  );
}

function showPlans({ regions, holds, events }: Steering): void {
  const keeps = { apart: 'stays divided', together: 'stays whole', in_place: 'stays on its node' };
  showTable(
    '#holds',
    ['Shard', 'By', 'Until', ''],
    holds.map((each) => [
      `${each.shard} ${keeps[each.keeps]}`,
      each.author,
      new Date(each.until).toLocaleString(),
      button('Release', () => operate('release', { shard: each.shard }, 'Steering may change it again.')),
    ]),
  );
  showTable(
    '#regions',
    ['Region', 'Players', 'Expected', 'Forecast', 'To the log'],
    regions.map((each) => [each.name, each.players, each.expected, each.forecast, each.log_ms === null ? 'not known' : `${Math.round(each.log_ms)} ms`]),
  );
  showTable(
    '#events',
    ['Name', 'Players', 'Region', 'Place', 'From', 'Until', ''],
    events.map(({ name, players, region, x, y, from, until }) => [
      name,
      players,
      region || 'all',
      x === undefined ? 'anywhere' : `${x}, ${y}`,
      new Date(from).toLocaleString(),
      new Date(until).toLocaleString(),
      button('Cancel', () => operate('cancel', { name }, 'It is cancelled.')),
    ]),
  );
}

function showState(text: string, look: 'on' | 'off' | 'bad'): void {
  Object.assign(find('#state'), { textContent: text, className: `pill ${look}` });
}

function showWarning(text: string): void {
  Object.assign(find('#warning'), { textContent: text, hidden: !text });
}

function showChosen({ shards }: Steering): void {
  const shard = shards.find(({ id }) => id === chosen);
  const parts = shard ? [`Shard ${shard.id}`, ...controlsFor(shard, shards)] : ['Click a zone to split, merge, replicate or move it.'];
  updateChildren(find('#chosen'), ...parts);
}

function showActions({ actions }: Steering): void {
  const items = actions.map(({ time, author, action, reason }, index) => {
    const when = element('time', '', new Date(time).toLocaleTimeString([], { hour12: false }));
    const twins = actions.slice(index).filter((other) => other.time === time).length;
    const why = element('span', '', element('em', author === 'steering' ? '' : 'manual', author), reason && `: ${reason}`);
    return keyed(`${time} ${twins}`, element('li', '', when, element('b', '', action), why));
  });
  updateChildren(find('#actions ol'), ...(items.length ? items : [element('p', 'empty', 'None yet.')]));
}

/** A server that misses one look may only have been late. */
function showSilence({ servers, steering }: Steering): void {
  const now = servers.filter((each) => each.silent);
  const lasting = now.filter(({ id }) => suspects.includes(id));
  suspects = now.map(({ id }) => id);
  silent = lasting.map(({ id }) => id);
  const names = lasting.map(({ role, id }) => `${role} ${id}`).join(', ');
  showWarning(names && `The director hears nothing from ${names}. What is shown of them is out of date.`);
  if (names) showState('Servers are silent', 'bad');
  else showState(steering ? 'Steering itself' : 'Watching only', steering ? 'on' : 'off');
}

function show(world: Steering): void {
  document.body.classList.remove('stale');
  find('main').hidden = false;
  find('#save').hidden = false;
  find('#crowd').hidden = !world.takes_guests;
  find('h1').textContent = world.world;
  void openDesk();
  showSilence(world);
  showFigures(world);
  showTables(world);
  showPlans(world);
  showChosen(world);
  showActions(world);
  listAreas(world);
  map.draw(world, area.value, chosen);
  chart.show(world);
}

const noteAnswer = watchForStaleness((seconds) => {
  if (!find('#sign-in').hidden) return;
  document.body.classList.add('stale');
  showState('Not answering', 'bad');
  const age = latest ? ` This is how the world was ${seconds} s ago.` : '';
  showWarning(`No answer from the server${failure && ` (${failure})`}.${age}`);
});

function askForKey(): void {
  const refused: string = sessionStorage.adminKey ?? '';
  const hint = /["'‘’“”]/.test(refused) ? ' It has a quotation mark in it.' : '';
  sessionStorage.removeItem('adminKey');
  latest = undefined;
  closeDesk();
  for (const part of ['main', '#save', '#crowd']) find(part).hidden = true;
  showState('', 'off');
  showWarning(refused && `That is not the admin key.${hint}`);
  find('#sign-in').hidden = false;
  find<HTMLInputElement>('#sign-in input').select();
}

async function refresh(turn = 0): Promise<void> {
  try {
    latest = await ask<Steering>('admin/steering');
    failure = '';
    noteAnswer();
    show(latest);
    void showFaults(act);
    void showReleases(act);
    if (turn % 5 === 0) void showContent(latest.has_puzzles);
  } catch (problem) {
    if (problem instanceof Refusal && problem.status === 401) return askForKey();
    failure = problem instanceof Refusal ? problem.message : '';
  }
  setTimeout(() => void refresh(turn + 1), 1000);
}

function onSubmit(selector: string, take: (fields: FormData) => void): void {
  find<HTMLFormElement>(selector).onsubmit = (event) => {
    event.preventDefault();
    take(new FormData(find<HTMLFormElement>(selector)));
  };
}

onSubmit('#sign-in', (fields) => {
  sessionStorage.adminKey = `${fields.get('key')}`.trim();
  find('#sign-in').hidden = true;
  noteAnswer();
  void refresh();
});
onSubmit('#crowd', (fields) =>
  act('crowd', { bots: Number(fields.get('bots')), seconds: Number(fields.get('seconds')) }, 'The crowd is on its way.'),
);
find('#save').onclick = () => act('save', {}, 'The world is saved.');

const linkedKey = new URLSearchParams(location.hash.slice(1)).get('key');
if (linkedKey) {
  sessionStorage.adminKey = linkedKey;
  history.replaceState(null, '', location.pathname);
}
void refresh();
