// The operator's view of a running world, and its controls.
import { element } from '../element';
import { ask, Refusal, type Shard, type Steering } from './api';
import { LoadChart } from './chart';
import { showContent } from './content';
import { isSameRegion, WorldMap } from './map';
import { button, find, meter, percent, showTable } from './parts';

const map = new WorldMap(find('#map'), (shard) => choose(shard));
const chart = new LoadChart(find('#chart'));
let latest: Steering | undefined;
let chosen: number | undefined;
let noticeTimer: ReturnType<typeof setTimeout> | undefined;
/** A button that was replaced between press and release would miss its click. */
let isPressed = false;

function notify(text: string): void {
  Object.assign(find('#notice'), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (find('#notice').hidden = true), 5000);
}

function act(action: string, body: object, done: string): void {
  ask(`admin/${action}`, body).then(
    () => notify(done),
    (problem: Error) => notify(problem.message),
  );
}

function choose(shard: number | undefined): void {
  chosen = shard;
  if (latest) show(latest);
}

function sharesSide({ region: a }: Shard, { region: b }: Shard): boolean {
  const meets = (axis: number): boolean =>
    a[1 - axis] === b[1 - axis] && a[3 - axis] === b[3 - axis] && (a[axis] === b[axis + 2] || b[axis] === a[axis + 2]);
  return meets(0) || meets(1);
}

function controlsFor(shard: Shard, all: Shard[]): Node[] {
  const change = (label: string, action: string, more = {}): Node =>
    button(label, () => act(action, { shard: shard.id, ...more }, `${label}: begun.`));
  const move = change('Move to another node', 'move');
  if (shard.role !== 'zone') return [move];
  const zones = all.filter((each) => each.role === 'zone' && !each.closing);
  const neighbours = zones.filter((each) => sharesSide(shard, each) && zones.find((other) => isSameRegion(each, other)) === each);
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
    ['Zone shards', open('zone'), `instances ${open('instance')}`],
    ['Contracts held', percent(contracts.held, 2), `${contracts.open} open, ${contracts.too_slow + contracts.too_far} broken`],
    ['Latency', `${Math.round(contracts.latency_ms)} ms`, 'mean round trip, to a tick'],
    ['A player costs', `${Math.round(microseconds.mirror_player + microseconds.shard_player)} µs`, 'a tick, as learnt'],
  ];
  const cards = figures.map(([label, value, note]) =>
    element('div', '', `${label}`, element('strong', '', value.toLocaleString()), element('small', '', `${note}`)),
  );
  find('#figures').replaceChildren(...cards);
}

function showTables({ servers, shards, hosters, reservations }: Steering): void {
  showTable(
    '#servers',
    ['Server', 'Hoster', 'Load', 'Has', 'CPU', 'Memory', 'Sends', ''],
    servers.map((each) => [
      `${each.role} ${each.id || ''}`,
      each.hoster ?? 'by hand',
      each.state === 'serving' ? meter(each.load) : each.state,
      each.role === 'node' ? `${each.shards} ${each.shards === 1 ? 'shard' : 'shards'}` : `${each.players} of ${each.capacity}`,
      percent(each.cpu),
      `${Math.round(each.memory_bytes / 1e6)} MB`,
      each.role === 'node' ? '' : `${(((each.bytes_per_second ?? 0) * 8) / 1e6).toFixed(1)} Mbit/s`,
      each.state === 'serving' ? button('Drain', () => act('drain', { process: each.id }, 'Draining has begun.')) : '',
    ]),
  );
  showTable(
    '#shards',
    ['Shard', 'Node', 'Load', 'Expected', 'Players', 'Entities', 'Tick'],
    shards.map((each) => [
      button(`${each.role} ${each.id}${each.closing ? ', closing' : each.full ? ', full' : ''}`, () => choose(each.id)),
      each.node,
      meter(each.load),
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
      button('Cancel', () => act('cancel', { name }, 'It is cancelled.')),
    ]),
  );
}

function show(world: Steering): void {
  find('main').hidden = find('#save').hidden = false;
  find('#crowd').hidden = !world.takes_guests;
  find('h1').textContent = world.world;
  find('#state').textContent = world.steering ? 'Steering itself' : 'Watching only';
  find('#state').classList.toggle('on', world.steering);
  showFigures(world);
  showTables(world);
  map.draw(world, chosen);
  chart.show(world);
  const shard = world.shards.find(({ id }) => id === chosen);
  find('#chosen').replaceChildren(
    ...(shard ? [`Shard ${shard.id}`, ...controlsFor(shard, world.shards)] : ['Click a zone to split, merge, replicate or move it.']),
  );
  const actions = world.actions.map(({ time, action, reason }) =>
    element('li', '', element('time', '', new Date(time).toLocaleTimeString([], { hour12: false })), element('b', '', action), element('span', '', reason)),
  );
  find('#actions ol').replaceChildren(...(actions.length ? actions : [element('p', 'empty', 'None yet.')]));
}

async function refresh(turn = 0): Promise<void> {
  try {
    latest = await ask<Steering>('admin/steering');
    if (!isPressed) show(latest);
    if (turn % 5 === 0) void showContent(latest.has_puzzles);
  } catch (problem) {
    const needsKey = problem instanceof Refusal && problem.status === 401;
    if (!needsKey || sessionStorage.adminKey) notify(needsKey ? 'That is not the admin key.' : `No answer: ${(problem as Error).message}`);
    find('#sign-in').hidden = !needsKey;
    if (needsKey) return;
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
  void refresh();
});
onSubmit('#crowd', (fields) =>
  act('crowd', { bots: Number(fields.get('bots')), seconds: Number(fields.get('seconds')) }, 'The crowd is on its way.'),
);
find('#save').onclick = () => act('save', {}, 'The world is saved.');
onpointerdown = () => (isPressed = true);
onpointerup = onpointercancel = () => (isPressed = false);

const linkedKey = new URLSearchParams(location.hash.slice(1)).get('key');
if (linkedKey) sessionStorage.adminKey = linkedKey;
history.replaceState(null, '', location.pathname);
void refresh();
