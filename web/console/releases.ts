// Which release each process runs, and the last deploys.
import { element } from '../element';
import { ask } from './api';
import { button, showTable } from './parts';

interface Process {
  release: string | null;
}

interface Status {
  nodes: Process[];
  mirrors: Process[];
  keepers: Process[];
}

interface Deploy {
  deploy: number;
  kind: string;
  release: string;
  dry_run: boolean;
  author: string;
  state: string;
  reason?: string;
}

interface Releases {
  running: string;
  previous: string | null;
  loading: string | null;
  deploys: Deploy[];
}

type Act = (action: string, body: object, done: string) => void;

function rollBack(release: string, act: Act): Node {
  return button('Roll back to this', () => {
    if (confirm(`Take the world back to release ${release}?`)) act('rollback', {}, 'The rollback has begun. See Deploys for how it ends.');
  });
}

export async function showReleases(act: Act): Promise<void> {
  const answers = await Promise.all([ask<Releases>('admin/releases'), ask<Status>('admin/status')]).catch(() => undefined);
  if (!answers) return;
  const [releases, { nodes, mirrors, keepers }] = answers;
  const rows = (['loading', 'running', 'previous'] as const).flatMap((state) => {
    const name = releases[state];
    if (!name) return [];
    const counts = [nodes, mirrors, keepers].map((all) => `${all.filter(({ release }) => release === name).length} of ${all.length}`);
    return [[element('code', '', name), state, ...counts, state === 'previous' ? rollBack(name, act) : '']];
  });
  showTable('#releases', ['Release', 'State', 'Nodes', 'Mirrors', 'Keepers', ''], rows);
  showTable(
    '#deploys',
    ['Deploy', 'Release', 'By', 'State'],
    releases.deploys.slice(0, 5).map(({ deploy, kind, release, dry_run, author, state, reason }) => [
      `${deploy}: ${dry_run ? 'dry run' : kind}`,
      element('code', '', release),
      author,
      reason ? `${state}: ${reason}` : state,
    ]),
  );
}
