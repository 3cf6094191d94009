// Talking to those nearby, or to the party.
import type { Chat } from 'realm-schema';
import { colourOf } from '../draw/heroes';
import { describeExcess, type Realm } from '../realm';
import { byId, element, isTouchScreen, setText } from './dom';
import { openTab } from './tabs';

const KEPT_MESSAGES = 100;
/** As in schema.yaml. */
const MOST_BYTES = 200;

function show({ channel, speaker, name, text }: Chat): void {
  const list = byId('messages');
  const line = element('li', channel, text);
  if (speaker) {
    const label = element('b', '', element('bdi', '', name), ': ');
    if (channel === 'nearby') label.style.color = colourOf(speaker, 76);
    line.prepend(channel === 'party' ? '[party] ' : '', label);
  }
  list.append(line);
  if (list.children.length > KEPT_MESSAGES) list.firstElementChild?.remove();
}

function showNews(text: string): void {
  show({ channel: 'news', speaker: 0n, name: '', text });
}

export function startChat(realm: Realm): void {
  const words = byId<HTMLInputElement>('words');
  const button = byId('channel');
  const switchChannel = (): void => {
    button.textContent = button.classList.toggle('party') ? 'party' : 'nearby';
    words.focus();
  };
  const beginTyping = (): void => {
    openTab('chat');
    words.focus();
  };
  const excess = (): string => describeExcess(words.value.trim(), MOST_BYTES);

  realm.onEvent('chat', show);
  showNews('Welcome! Nobody can fight in the town. Follow a road to find monsters.');
  if (isTouchScreen()) {
    showNews('Tap a hero to invite them, or to trade.');
    words.placeholder = 'Say something';
  }

  button.addEventListener('click', switchChannel);
  words.addEventListener('input', () => setText('say-problem', excess()));
  byId('say').addEventListener('submit', (event) => {
    event.preventDefault();
    const channel = button.classList.contains('party') ? 'party' : 'nearby';
    const text = words.value.trim();
    if (excess()) return setText('say-problem', `Not sent: ${excess()}`);
    if (text && !realm.send('say', { channel, text }))
      return setText('say-problem', 'Not sent: the world is not answering');
    setText('say-problem', '');
    words.value = '';
    words.blur();
  });
  addEventListener('keydown', (event) => {
    const typing = event.target === words;
    if (event.key === 'Enter' && event.target === document.body) beginTyping();
    else if (event.key === 'Tab' && typing) switchChannel();
    else if (event.key === 'Escape' && typing) words.blur();
    else return;
    event.preventDefault();
  });
}
