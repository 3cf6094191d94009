// Talking to those nearby, or to the party.
import type { Chat } from 'realm-schema';
import { colourOf } from '../draw/heroes';
import { cutToBytes, type Realm } from '../realm';
import { byId, element } from './dom';

const KEPT_MESSAGES = 100;

function show({ channel, speaker, name, text }: Chat): void {
  const list = byId('messages');
  const following = list.scrollHeight - list.scrollTop - list.clientHeight < 20;
  const line = element('li', channel, text);
  if (speaker) {
    const label = element('b', '', element('bdi', '', name), ': ');
    if (channel === 'nearby') label.style.color = colourOf(speaker, 76);
    line.prepend(channel === 'party' ? '[party] ' : '', label);
  }
  list.append(line);
  if (list.children.length > KEPT_MESSAGES) list.firstElementChild?.remove();
  if (following) list.scrollTop = list.scrollHeight;
}

export function startChat(realm: Realm): void {
  const words = byId<HTMLInputElement>('words');
  const button = byId('channel');
  const switchChannel = (): void => {
    button.textContent = button.classList.toggle('party') ? 'party' : 'nearby';
    words.focus();
  };

  realm.onEvent('chat', show);
  show({
    channel: 'news',
    speaker: 0n,
    name: '',
    text: 'Welcome! Nobody can fight in the town. Follow a road to find monsters.',
  });

  button.addEventListener('click', switchChannel);
  byId('say').addEventListener('submit', (event) => {
    event.preventDefault();
    const channel = button.classList.contains('party') ? 'party' : 'nearby';
    const text = cutToBytes(words.value.trim(), 200);
    if (text && !realm.send('say', { channel, text })) return;
    words.value = '';
    words.blur();
  });
  addEventListener('keydown', (event) => {
    const typing = event.target === words;
    if (event.key === 'Enter' && event.target === document.body) words.focus();
    else if (event.key === 'Tab' && typing) switchChannel();
    else if (event.key === 'Escape' && typing) words.blur();
    else return;
    event.preventDefault();
  });
}
