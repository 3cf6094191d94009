// The console's pages beside the world's own, and the way between them.
import { element } from '../../element';
import { find } from '../parts';
import { showAccount } from './account';
import { link, read, type Role, ROLES, type Visit } from './parts';
import { showPlayers } from './players';
import { showKeys, showRecord } from './staff';

const PAGES = new Map<string, (visit: Visit) => Promise<Node[]>>([
  ['players', showPlayers],
  ['account', showAccount],
  ['record', showRecord],
  ['keys', showKeys],
]);

let holder: { name: string; role: Role } | undefined;
let isOpening = false;
/** Rises with each showing, so that a late answer for an earlier page is ignored. */
let turn = 0;

function may(role: Role): boolean {
  return holder !== undefined && ROLES.indexOf(holder.role) >= ROLES.indexOf(role);
}

function showTabs(page: string): void {
  const tabs = [['', 'World'], ['players', 'Players'], ['record', 'Record'], ...(may('admin') ? [['keys', 'Keys']] : [])];
  const links = tabs.map(([name, text]) => {
    const tab = link(text, { page: name });
    if (name === (page === 'account' ? 'players' : page)) tab.setAttribute('aria-current', 'page');
    return tab;
  });
  find('nav').replaceChildren(...links, element('span', '', may('admin') ? '' : `${holder?.name} (${holder?.role})`));
  find('nav').hidden = false;
}

async function show(): Promise<void> {
  if (!holder) return;
  const query = new URLSearchParams(location.hash.slice(1));
  const page = PAGES.get(query.get('page') ?? '');
  const own = ++turn;
  showTabs(page ? `${query.get('page')}` : '');
  document.body.classList.toggle('at-desk', page !== undefined);
  find('#desk').hidden = !page;
  const parts = await page?.({ query, may, reload: show }).catch((problem: Error) => [element('p', 'problem wide', problem.message)]);
  if (own !== turn) return;
  find('#desk').inert = false;
  find('#desk').replaceChildren(...(parts ?? []));
  document.querySelector<HTMLElement>('#desk [autofocus]')?.focus();
}

/** Call whenever the key is known to work. */
export async function openDesk(): Promise<void> {
  if (holder || isOpening) return;
  isOpening = true;
  holder = await read<typeof holder>('key').catch(() => undefined);
  isOpening = false;
  document.body.classList.toggle('cannot-operate', holder !== undefined && !may('operate'));
  await show();
}

export function closeDesk(): void {
  holder = undefined;
  turn++;
  find('#desk').replaceChildren();
  find('nav').hidden = true;
}

addEventListener('hashchange', () => {
  // The last page's buttons are about somebody else.
  find('#desk').inert = true;
  void show();
});
