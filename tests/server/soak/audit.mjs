// Once everybody has left: all that was minted and not burned is somewhere, once, and nothing is left behind.
import assert from 'node:assert/strict';
import { eventually } from './run.mjs';

const KINDS = ['coin', 'potion', 'gem', 'ward'];

async function all(world, type) {
  return (await world.ask(`admin/entities?type=${type}`)).entities;
}

/** `minted` and `burned` by kind, and `deeds`: see game/books.c. */
export async function readBooks(world) {
  return (await all(world, 'books'))[0].fields;
}

async function untilEmpty(world) {
  for (const type of ['hero', 'journal', 'party', 'trade']) {
    const left = () => all(world, type);
    await eventually(type, async () => (await left()).length === 0).catch(async () => assert.deepEqual(await left(), []));
  }
  await eventually('every claim on a camp to be released', async () => {
    const board = Buffer.from((await all(world, 'quest_board'))[0].fields.state, 'base64');
    const [firstClaims, campBytes] = [32, 48]; // See throng_quest_board.
    for (let at = firstClaims; at < board.length; at += campBytes) if (board.readUInt32LE(at)) return false;
    return true;
  });
  await eventually('every instance to close', async () => (await world.status()).shards.every(({ instances }) => !instances));
}

async function* exports(world) {
  for (let after = ''; after !== null; ) {
    const page = await world.ask(`admin/accounts?limit=200&after=${encodeURIComponent(after)}`);
    for (const { account } of page.accounts) yield world.ask(`admin/export?account=${encodeURIComponent(account)}`);
    after = page.next;
  }
}

function itemIn({ type, fields }) {
  if (type === 'grant' || type === 'deposit') return [fields.item];
  return fields.carries_row && fields.row.item ? [fields.row.item] : [];
}

/** Gives how many heroes are stored, and the items by where they are. */
async function takeStock(world) {
  const places = { bags: [], waiting_events: [], letters: [], lots: [] };
  let heroes = 0;
  for await (const { characters, waiting, rows, faults } of exports(world)) {
    const avatars = characters.map(({ avatar }) => avatar).filter(Boolean);
    heroes += avatars.length;
    places.bags.push(...avatars.flatMap(({ fields }) => fields.bag));
    places.waiting_events.push(...waiting.flatMap(itemIn));
    places.letters.push(...rows.letter.map(({ item }) => item));
    places.lots.push(...rows.lot.map(({ item }) => item));
    assert.deepEqual(faults.filter(({ state }) => state === 'kept'), [], 'good code has not retried what bad code set aside');
  }
  return { heroes, places };
}

const byKind = (count) => Object.fromEntries(KINDS.map((kind) => [kind, count(kind)]));
const total = (items) => byKind((kind) => items.reduce((sum, item) => sum + (item.kind === kind ? item.count : 0), 0));

/** Gives the figures, and `check()`. */
export async function audit(world) {
  await untilEmpty(world);
  // What is still on its way cannot be read. Each save lets it go a step further, to a row or a waiting event.
  for (let saves = 0; saves < 3; saves++) await world.ask('admin/save', {});
  const { minted, burned, deeds } = await readBooks(world);
  const { heroes, places } = await takeStock(world);
  const held = Object.fromEntries(Object.entries(places).map(([place, items]) => [place, total(items)]));
  const { set_aside, saving } = await world.status();
  const check = () => {
    assert.deepEqual(total(Object.values(places).flat()), byKind((kind) => (minted[kind] ?? 0) - (burned[kind] ?? 0)));
    assert.equal(heroes, deeds.joined);
    assert.equal(deeds.migrated_twice, undefined);
    assert.deepEqual([set_aside, saving.damaged_rows], [[], 0]);
  };
  return { deeds, items: { minted, burned, ...held }, check };
}
