// How the world's puzzles and quests are doing, if it has any.
import { ask } from './api';
import { find, meter, showTable } from './parts';

type Stock = Record<string, { levels: { level: number; stocked: number; fresh: number }[] }>;
type Camps = { entities: { fields: { mobs?: string; hunters?: number; searching?: number } }[] };

async function showStock(hasPuzzles: boolean): Promise<void> {
  const stock = hasPuzzles ? await ask<Stock>('puzzles/stock') : {};
  const rows = Object.entries(stock).map(([kind, { levels }]) => {
    const sum = (key: 'stocked' | 'fresh'): number => levels.reduce((total, each) => total + each[key], 0);
    const [thinnest] = [...levels].sort((a, b) => a.fresh - b.fresh);
    const fewest = thinnest ? `${thinnest.fresh} at level ${thinnest.level}` : 'stocks when first asked';
    return [kind, sum('stocked'), sum('fresh'), levels.length, fewest];
  });
  showTable('#puzzles', ['Kind', 'In stock', 'Never dealt', 'Levels', 'Fewest'], rows);
}

async function showCamps(): Promise<void> {
  const { entities } = await ask<Camps>('admin/entities?type=camp&limit=200');
  const rows = entities.flatMap(({ fields: { mobs = '', hunters, searching = 0 } }) =>
    hunters === undefined ? [] : [[mobs, hunters, searching, meter(searching / Math.max(hunters, 1))]],
  );
  showTable('#quests', ['Camp', 'Hunters', 'With no prey', 'Frustration'], rows);
}

/** A section that cannot be refreshed keeps its rows, and says so. One that never had any stays hidden. */
async function refreshSection(section: string, showing: Promise<void>): Promise<void> {
  const [{ status }] = await Promise.allSettled([showing]);
  find(section).classList.toggle('stale', status === 'rejected');
}

export async function showContent(hasPuzzles: boolean): Promise<void> {
  await Promise.all([refreshSection('#puzzles', showStock(hasPuzzles)), refreshSection('#quests', showCamps())]);
}
