// Plays a recording: the clock, the controls and the side panel.
import { element } from '../element';
import { colourOf, WorldMap } from './map';
import { type Mark, type Recording, Reel } from './reel';

const find = <Found extends HTMLElement>(selector: string): Found => document.querySelector(selector) as Found;
const button = find<HTMLButtonElement>('button');
const slider = find<HTMLInputElement>('input');
const speed = find<HTMLSelectElement>('#speed');
const area = find<HTMLSelectElement>('#instance');

const recording = (await (await fetch('recording')).json()) as Recording;
const reel = new Reel(recording);
const map = new WorldMap(find('canvas'), recording, (mark) => (selected = mark?.id));
let time = recording.first_tick;
let playing = true;
let selected: bigint | undefined;
let inspected = '';
let inspecting = false;
let listed = '';

function seek(tick: number): void {
  time = Math.min(recording.last_tick, Math.max(recording.first_tick, tick));
}

function clockOf(tick: number): string {
  const seconds = (tick - recording.first_tick) / recording.tick_rate;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, '0')}`;
}

function show(value: unknown): string {
  const short = (_: string, part: unknown): unknown => (typeof part === 'number' ? Number(part.toFixed(2)) : part);
  return typeof value === 'string' ? value : JSON.stringify(value, short).replace(/"(\w+)":/g, '$1: ').replace(/,/g, ', ');
}

async function inspect(tick: number): Promise<void> {
  const query = `entity?id=${selected}&tick=${tick}`;
  if (selected === undefined || inspecting || query === inspected) return;
  [inspecting, inspected] = [true, query];
  const { error, id, type, account, fields } = await (await fetch(query)).json();
  const rows = Object.entries({ type, id, ...(account && { account }), ...fields });
  const cells = rows.flatMap(([name, value]) => [element('dt', '', name), element('dd', '', show(value ?? null))]);
  find('#details').className = error ? 'hint' : '';
  find('#details').replaceChildren(error ? 'It is not in the world at this moment.' : element('dl', '', ...cells));
  inspecting = false;
}

/** Rebuilt only when it changes, so that it can be clicked during playback. */
function list(marks: Mark[]): void {
  const instances = [...new Set([0n, BigInt(area.value), ...marks.map((mark) => mark.instance)])].sort();
  if ([...area.options].map((option) => option.value).join() !== instances.join()) {
    const chosen = area.value;
    area.replaceChildren(...instances.map((id) => new Option(id ? `Instance ${id}` : 'Open world', `${id}`)));
    area.value = chosen || '0';
  }
  const byType = recording.types.map((_, type) => marks.filter((mark) => mark.type === type));
  const summary = byType.map((ofType) => ofType.length).join();
  if (summary === listed) return;
  listed = summary;
  const rows = recording.types.flatMap(({ name, placed }, type) => {
    const ofType = byType[type];
    const swatch = element('i');
    swatch.style.background = placed ? colourOf(type) : 'none';
    const row = element('div', placed ? '' : 'unplaced', swatch, name, element('b', '', `${ofType.length}`));
    row.onpointerdown = () => (selected = ofType[(ofType.findIndex(({ id }) => id === selected) + 1) % ofType.length].id);
    return ofType.length ? [row] : [];
  });
  find('#types').replaceChildren(...rows);
}

function frame(before: number, now: number): void {
  const tick = Math.floor(time);
  const marks = reel.at(tick);
  if (marks) {
    list(marks);
    const instance = BigInt(area.value);
    map.draw(marks.filter((mark) => recording.types[mark.type].placed && mark.instance === instance), selected);
    void inspect(tick);
    if (playing) seek(time + (Math.min(now - before, 200) / 1000) * recording.tick_rate * Number(speed.value));
    playing &&= tick < recording.last_tick;
  }
  slider.value = `${tick}`;
  button.textContent = playing ? 'Pause' : 'Play';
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
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step && event.key !== ' ') return;
  event.preventDefault();
  if (!step) return toggle();
  playing = false;
  seek(Math.floor(time) + step);
};
frame(performance.now(), performance.now());
