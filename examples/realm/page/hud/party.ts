// Invitations, and the list of the party.
import { ownHero, ownParty, type Realm } from '../realm';
import { byId, element, fill, onClick, setHealth, setText } from './dom';

function rowOf({ name, health }: { name: string; health: number }): HTMLElement {
  const bar = element('div', 'bar', setHealth(element('i', ''), health));
  return element('li', '', element('div', 'name', name), bar);
}

export function startParty(realm: Realm): () => void {
  onClick(byId('accept-invite'), () => realm.send('answer_invite', { accept: true }));
  onClick(byId('decline-invite'), () => realm.send('answer_invite', { accept: false }));
  onClick(byId('leave-party'), () => realm.send('leave_party'));

  return () => {
    const hero = ownHero(realm)?.fields;
    byId('invitation').hidden = !hero?.invited_to;
    setText('inviter', hero?.invited_by ?? '');

    const mates = [...(ownParty(realm)?.fields.mates.values() ?? [])];
    byId('party').classList.toggle('empty', mates.length === 0);
    const rows = mates.map(({ name, health }) => ({ name, health }));
    fill('mates', rows, () => rows.map(rowOf));
  };
}
