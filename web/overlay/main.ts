// The page of `throng overlay peer`.
import { watchForStaleness } from '../staleness';
import { drawAtlas } from './atlas';
import { watchKeys } from './keys';
import { byId, showLine, showProblem, showState, showStatus } from './panel';
import { connect, type State } from './peer';
import { Scene } from './scene';

const MOST_LINE_BYTES = 800;

const sceneCanvas = byId<HTMLCanvasElement>('scene');
const atlas = byId<HTMLCanvasElement>('atlas');
const line = byId<HTMLInputElement>('line');
const scene = new Scene(sceneCanvas);
let latest: State | undefined;
let hasStopped = false;

const noteState = watchForStaleness((seconds) => {
  if (hasStopped || !latest) return;
  document.body.classList.add('stale');
  showStatus(`Your peer is not answering. This is how it was ${seconds} s ago.`, false);
});

const send = connect({
  opened() {
    latest = undefined;
    byId('chat').replaceChildren();
  },
  state(state) {
    for (const said of state.chat) {
      showLine(said);
      // The first state brings old lines, which nobody is saying now.
      if (latest) scene.showSpeech(said.id, said.text);
    }
    latest = state;
    hasStopped = false;
    noteState();
    document.body.classList.remove('stale');
    showState(state);
    drawAtlas(atlas, state);
  },
  problem: showProblem,
  closed() {
    hasStopped = true;
    document.body.classList.add('stale');
    showStatus('Your peer has stopped. Waiting for it…', false);
  },
});

sceneCanvas.onpointerdown = (event) => send({ walk: scene.placeAt(event.offsetX, event.offsetY) });

atlas.onpointerdown = (event) => {
  if (!latest) return;
  const scale = latest.world_size / atlas.clientWidth;
  send({ teleport: [event.offsetX * scale, event.offsetY * scale] });
};

watchKeys((direction) => {
  if (!latest) return;
  const { x, y, view } = latest;
  send({ walk: direction && [x + direction[0] * view, y + direction[1] * view] });
});

// The browser then shows this and keeps the text, where `maxlength` would cut it in silence.
line.oninput = () => {
  const isTooLong = new TextEncoder().encode(line.value.trim()).length > MOST_LINE_BYTES;
  line.setCustomValidity(isTooLong ? `That is too long to send: a line holds ${MOST_LINE_BYTES} bytes.` : '');
};

byId('talk').onsubmit = (event) => {
  event.preventDefault();
  const text = line.value.trim();
  if (text && !send({ say: text })) return;
  line.value = '';
  line.blur();
};

addEventListener('keydown', (event) => {
  if (event.key === 'Escape') line.blur();
  if (event.key === 'Enter' && event.target === document.body) {
    event.preventDefault();
    line.focus();
  }
});

function drawFrame(now: number): void {
  if (latest) scene.draw(latest, byId<HTMLInputElement>('links').checked, now);
  requestAnimationFrame(drawFrame);
}
requestAnimationFrame(drawFrame);
