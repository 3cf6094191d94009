// Plays a recording: the clock, the controls and the side panel.
import { element, keyed, updateChildren } from '../element';
import { Areas } from './areas';
import { Inspector } from './inspector';
import { colourOf, WorldMap } from './map';
import { get, type Mark, pause, type Recording, SceneCache, retryMs } from './recording';

/** A wait for the server that is shorter than this is not worth a word. */
const noticeAfterMs = 400;

const find = <Found extends HTMLElement>(selector: string): Found => document.querySelector(selector) as Found;
const button = find<HTMLButtonElement>('#play');
const slider = find<HTMLInputElement>('input');
const speed = find<HTMLSelectElement>('#speed');
const area = find<HTMLSelectElement>('#instance');

function showWarning(text: string): void {
  updateChildren(find('#warning'), text);
  find('#warning').hidden = !text;
  find('canvas').classList.toggle('stale', text !== '');
  find('#types').classList.toggle('stale', text !== '');
}

async function loadRecording(): Promise<Recording> {
  for (;;) {
    try {
      return await (await get('recording')).json();
    } catch {
      showWarning('Waiting for throng replay…');
      await pause(retryMs);
    }
  }
}

const recording = await loadRecording();
const scenes = new SceneCache(recording);
const areas = new Areas(recording);
const inspector = new Inspector(find('#details'), recording.tick_rate, momentOf);
const map = new WorldMap(find('canvas'), recording, (mark) => (selected = mark?.id));
let time = recording.first_tick;
let playing = true;
let selected: bigint | undefined;
/** Which tick the map shows, and when it was last the right one. */
let drawnTick: number | undefined;
let drawnMs = performance.now();

function seek(tick: number): void {
  time = Math.min(recording.last_tick, Math.max(recording.first_tick, tick));
}

function clockOf(tick: number): string {
  const seconds = (tick - recording.first_tick) / recording.tick_rate;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, '0')}`;
}

function momentOf(tick: number): string {
  return `${clockOf(tick)} · tick ${tick}`;
}

function listAreas(marks: Mark[], tick: number): void {
  const instances = new Set([0n, BigInt(area.value), ...marks.map((mark) => mark.instance)]);
  const sorted = [...instances].sort((a, b) => Number(a - b));
  updateChildren(area, ...sorted.map((id) => keyed(id, new Option(areas.nameOf(id, tick), `${id}`))));
}

/** A click on a type goes to the next entity of it. */
function listTypes(marks: Mark[]): void {
  const rows = recording.types.flatMap(({ name, placed }, type) => {
    const ofType = marks.filter((mark) => mark.type === type);
    if (ofType.length === 0) return [];
    const swatch = element('i');
    swatch.style.background = placed ? colourOf(type) : 'none';
    const row = element('button', placed ? '' : 'unplaced', swatch, name, element('b', '', `${ofType.length}`));
    row.onclick = () => {
      const current = ofType.findIndex(({ id }) => id === selected);
      selected = ofType[(current + 1) % ofType.length].id;
    };
    return keyed(type, row);
  });
  updateChildren(find('#types'), ...rows);
}

function showScene(marks: Mark[], tick: number): void {
  const instance = BigInt(area.value);
  const land = areas.landOf(instance, tick);
  listAreas(marks, tick);
  const isPlaced = (mark: Mark): boolean => recording.types[mark.type].placed;
  // What has no position, such as a party, is in no area, and is seen from all.
  const here = marks.filter((mark) => !isPlaced(mark) || mark.instance === instance);
  listTypes(here);
  if (land) map.draw(land, here.filter(isPlaced), selected);
}

function describeWait(): string {
  const shown = drawnTick === undefined ? '' : ` The map still shows ${momentOf(drawnTick)}.`;
  return `Waiting for throng replay…${shown}`;
}

function frame(before: number, now: number): void {
  const tick = Math.floor(time);
  const marks = scenes.at(tick);
  inspector.show(selected, tick);
  if (marks) {
    showScene(marks, tick);
    drawnTick = tick;
    drawnMs = now;
    if (playing) seek(time + (Math.min(now - before, 200) / 1000) * recording.tick_rate * Number(speed.value));
    playing &&= tick < recording.last_tick;
  }
  showWarning(now - drawnMs > noticeAfterMs ? describeWait() : '');
  slider.value = `${tick}`;
  updateChildren(button, playing ? 'Pause' : 'Play');
  find('output').textContent = `${clockOf(tick)} / ${clockOf(recording.last_tick)} · tick ${tick}`;
  requestAnimationFrame((next) => frame(now, next));
}

function toggle(): void {
  if (time === recording.last_tick) seek(recording.first_tick);
  playing = !playing;
}

document.title = `${recording.world} · Throng replay`;
find('h1').textContent = recording.world;
[slider.min, slider.max] = [`${recording.first_tick}`, `${recording.last_tick}`];
slider.oninput = () => seek(Number(slider.value));
button.onclick = toggle;
onkeydown = (event) => {
  // A list, and a type that has the focus, have their own use for these keys.
  if ((event.target as Element).matches(event.key === ' ' ? 'select, #types button' : 'select')) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step && event.key !== ' ') return;
  event.preventDefault();
  if (!step) return toggle();
  playing = false;
  seek(Math.floor(time) + step);
};
frame(performance.now(), performance.now());
