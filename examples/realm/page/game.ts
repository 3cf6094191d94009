// Realm's page: the join screen, and the loop that draws the world.
import { expects } from 'realm-schema';
import { Client } from 'throng';
import { Controls } from './controls';
import { Scene } from './draw/scene';
import { byId, sentence } from './hud/dom';
import { startHud } from './hud/hud';
import { cutToBytes, type Realm } from './realm';

const welcome = byId('welcome');
const nameInput = byId<HTMLInputElement>('name');

/** Runs until the page is left. */
function play(realm: Realm): void {
  const scene = new Scene(realm, byId('world'));
  const controls = new Controls(realm, scene);
  startHud(realm);
  requestAnimationFrame(function frame(nowMs) {
    scene.draw(nowMs, controls);
    requestAnimationFrame(frame);
  });
}

function join(name: string): void {
  // Each tab has its own storage, so a reload is the same hero and another tab is another.
  const key = `realm credential of ${name}`;
  const credential = sessionStorage.getItem(key) ?? undefined;
  const realm: Realm = new Client({ name, credential, expects });
  Object.assign(window, { realm }); // To try things in the browser's console.
  welcome.inert = true;

  realm.onState((state) => {
    if (state === 'playing') {
      sessionStorage.setItem(key, realm.credential ?? '');
      history.replaceState(null, '', `?${new URLSearchParams({ name })}`);
      if (byId('hud').hidden) play(realm);
      welcome.hidden = true;
    } else if (state === 'refused' && realm.joinStatus === 401 && realm.credential) {
      // The world has been reset, and no longer knows this guest.
      sessionStorage.removeItem(key);
      location.search = `${new URLSearchParams({ name })}`;
    } else if (byId('hud').hidden) {
      byId('problem').textContent =
        sentence(realm.reason) + (state === 'lost' ? ' Trying again…' : '');
      welcome.hidden &&= state === 'connecting';
      welcome.inert = state !== 'refused';
    }
  });
}

function joinAsTyped(): void {
  const name = cutToBytes(nameInput.value.trim(), 64);
  if (name) return join(name);
  welcome.hidden = false;
  nameInput.value = '';
  nameInput.focus();
}

byId('join').addEventListener('submit', (event) => {
  event.preventDefault();
  joinAsTyped();
});
nameInput.value = new URLSearchParams(location.search).get('name') ?? '';
joinAsTyped();
