// The words beside the scene: who the player is, who is near, and what was said.
import { element } from '../element';
import { colourOf, type ChatLine, type State } from './peer';

const LINES_KEPT = 200;

export function byId<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function showStatus(text: string, joined: boolean): void {
  const status = byId('status');
  if (status.textContent !== text) status.textContent = text;
  status.className = joined ? 'joined' : '';
}

function statusOf(state: State): string {
  if (!state.joined) return 'Looking for the other peers…';
  const count = state.nearby.length;
  return count === 0 ? 'Alone in this world' : `In touch with ${count} ${count === 1 ? 'peer' : 'peers'}`;
}

export function showState(state: State): void {
  byId('name').textContent = state.name;
  showStatus(statusOf(state), state.joined);
  const visible = state.nearby
    .filter((other) => other.in_view)
    .map((other) => ({ ...other, distance: Math.hypot(other.x - state.x, other.y - state.y) }))
    .sort((a, b) => a.distance - b.distance);
  byId('count').textContent = `· ${visible.length}`;
  byId('nearby').replaceChildren(
    ...visible.map(({ id, name, distance }) => {
      const dot = element('i');
      dot.style.background = colourOf(id);
      return element('li', '', dot, name, element('small', '', `${distance.toFixed(0)} m`));
    }),
  );
}

function addToChat(item: HTMLElement): void {
  const chat = byId('chat');
  const atEnd = chat.scrollHeight - chat.scrollTop - chat.clientHeight < 30;
  chat.append(item);
  if (chat.children.length > LINES_KEPT) chat.firstElementChild?.remove();
  if (atEnd) chat.scrollTop = chat.scrollHeight;
}

export function showLine(line: ChatLine): void {
  const speaker = element('b', '', line.name);
  speaker.style.color = colourOf(line.id);
  addToChat(element('li', line.private ? 'private' : '', speaker, ' ', line.text));
}

export function showProblem(message: string): void {
  addToChat(element('li', 'problem', `Not sent: ${message}`));
}
