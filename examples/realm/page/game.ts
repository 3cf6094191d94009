// Realm's page: the join screen, and the loop that draws the world.
import { expects } from 'realm-schema';
import { Client } from 'throng';
import { Controls } from './controls';
import { Scene } from './draw/scene';
import { byId, element, sentence } from './hud/dom';
import { startHud } from './hud/hud';
import { describeExcess, type Realm } from './realm';
import { saveCredential, savedCredential, savedNames } from './saved';

const MOST_NAME_BYTES = 64;

const welcome = byId('welcome');
const beginAnew = byId('begin-anew');
const nameInput = byId<HTMLInputElement>('name');

/** Runs until the page is left. */
function play(realm: Realm): void {
  const scene = new Scene(realm, byId('world'));
  const controls = new Controls(realm, scene);
  startHud(realm, controls);
  requestAnimationFrame(function frame(nowMs) {
    scene.draw(nowMs, controls);
    requestAnimationFrame(frame);
  });
}

function showWelcome(problem: string): void {
  welcome.hidden = false;
  byId('problem').textContent = problem;
}

/** A name is one hero in this browser. A second tab takes that hero over from the first. */
function join(name: string, credential: string | undefined): void {
  const realm: Realm = new Client({ name, credential, expects });
  Object.assign(window, { realm }); // To try things in the browser's console.
  const savedBefore = savedCredential(name);
  welcome.inert = true;
  beginAnew.hidden = true;

  const enter = (): void => {
    const query = new URLSearchParams(location.search);
    query.set('name', name);
    history.replaceState(null, '', `?${query}`);
    // Another tab has just made a hero of this name, which must not be replaced.
    if (savedCredential(name) !== savedBefore) return location.reload();
    saveCredential(name, realm.credential as string);
    welcome.hidden = true;
    play(realm);
  };
  const stopListening = realm.onState((state) => {
    if (state === 'playing') {
      stopListening();
      enter();
    } else if (state === 'lost') {
      showWelcome(`${sentence(realm.reason)} Trying again…`);
    } else if (state === 'refused') {
      // The world may have been reset, or only started with the wrong data. The player decides.
      const isUnknown = realm.joinStatus === 401 && credential !== undefined;
      showWelcome(isUnknown ? `This world does not know your saved hero ${name}.` : sentence(realm.reason));
      welcome.inert = false;
      beginAnew.hidden = !isUnknown;
      beginAnew.onclick = () => join(name, undefined);
    }
  });
}

function joinAsTyped(): void {
  const name = nameInput.value.trim();
  const excess = describeExcess(name, MOST_NAME_BYTES);
  if (name && !excess) return join(name, savedCredential(name));
  showWelcome(excess && `That name is ${excess}.`);
  nameInput.value = name;
  nameInput.focus();
}

for (const name of savedNames()) {
  const button = element('button', 'name', `Continue as ${name}`);
  button.type = 'button';
  button.onclick = () => join(name, savedCredential(name));
  byId('saved-heroes').append(button);
}
byId('join').addEventListener('submit', (event) => {
  event.preventDefault();
  joinAsTyped();
});
nameInput.value = new URLSearchParams(location.search).get('name') ?? '';
joinAsTyped();
