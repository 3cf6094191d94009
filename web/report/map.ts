import { element } from '../element';
import type { MapBlock, Marks } from './document';
import { heatImage, heatKey } from './heat';
import { colourOf } from './format';

// The canvas has about twice the pixels that it is shown at, to stay sharp on any screen.
const CANVAS_PIXELS = 1100;
const SPECK_COLOUR = '#1b2433';

type Pen = CanvasRenderingContext2D;
type Point = [number, number];

function drawDots(pen: Pen, points: Point[], radius: number): void {
  for (const [x, y] of points) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
}

function drawLines(pen: Pen, points: Point[], shape: Marks['shape']): void {
  pen.beginPath();
  for (let index = 1; index < points.length; index += shape === 'path' ? 1 : 2) {
    const [[fromX, fromY], [toX, toY]] = [points[index - 1], points[index]];
    if (shape === 'boxes') {
      pen.rect(fromX, fromY, toX - fromX, toY - fromY);
    } else {
      pen.moveTo(fromX, fromY);
      pen.lineTo(toX, toY);
    }
  }
  pen.stroke();
}

function drawMarks(pen: Pen, map: MapBlock, { name, shape, xy }: Marks): void {
  const scale = pen.canvas.width / map.width;
  const points: Point[] = [];
  for (let index = 0; index < xy.length; index += 2) {
    points.push([(xy[index] ?? NaN) * scale, pen.canvas.height - (xy[index + 1] ?? NaN) * scale]);
  }
  if (shape === 'label') {
    Object.assign(pen, { font: '24px system-ui, sans-serif', textAlign: 'center', fillStyle: SPECK_COLOUR });
    for (const [x, y] of points) pen.fillText(name, x, y - 14);
    return;
  }
  if (shape === 'specks') {
    pen.fillStyle = `${SPECK_COLOUR}70`;
    pen.strokeStyle = 'transparent';
    drawDots(pen, points, 2);
    return;
  }
  pen.fillStyle = pen.strokeStyle = colourOf(name);
  pen.lineWidth = shape === 'path' ? 5 : 3;
  if (shape !== 'dots') drawLines(pen, points, shape);
  pen.strokeStyle = 'white';
  pen.lineWidth = 2;
  if (shape === 'dots' || shape === 'path') drawDots(pen, points, shape === 'dots' ? 10 : 7);
}

function keyOf(map: MapBlock): HTMLElement {
  const key = element('div', 'key', ...(map.heat ? [heatKey(map.heat)] : []));
  const marks = [...map.marks, ...map.frames.flatMap((frame) => frame.marks)];
  for (const [name, shape] of new Map(marks.map((each) => [each.name, each.shape]))) {
    if (shape === 'label') continue;
    const swatch = element('i', shape);
    swatch.style.background = shape === 'specks' ? SPECK_COLOUR : colourOf(name);
    if (name) key.append(element('span', '', swatch, name));
  }
  return key;
}

function playerOf(map: MapBlock, show: (frame: number) => void): HTMLElement {
  const button = element('button', '', 'Play');
  const label = element('output', '', map.frames[0].label);
  const slider = Object.assign(element('input'), { type: 'range', max: map.frames.length - 1, value: 0 });
  slider.setAttribute('aria-label', 'Frame');
  const goTo = (frame: number): void => {
    slider.valueAsNumber = frame;
    label.textContent = map.frames[frame].label;
    show(frame);
  };
  const advance = (): void => goTo((slider.valueAsNumber + 1) % map.frames.length);
  let timer = 0;
  slider.oninput = () => goTo(slider.valueAsNumber);
  button.onclick = () => {
    clearInterval(timer);
    timer = timer ? 0 : setInterval(advance, 1000 / map.framesPerSecond);
    button.textContent = timer ? 'Pause' : 'Play';
  };
  return element('div', 'player', button, slider, label);
}

export function drawMap(map: MapBlock, parent: HTMLElement): void {
  const canvas = element('canvas', 'map');
  const scale = (CANVAS_PIXELS * (map.wide ? 2 : 1)) / Math.max(map.width, map.height);
  canvas.width = map.width * scale;
  canvas.height = map.height * scale;
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', map.title);
  const pen = canvas.getContext('2d') as Pen;
  const ground = map.heat && heatImage(map.heat);
  const show = (frame: number): void => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingEnabled = false;
    if (ground) pen.drawImage(ground, 0, 0, canvas.width, canvas.height);
    for (const marks of [...map.marks, ...(map.frames[frame]?.marks ?? [])]) drawMarks(pen, map, marks);
  };
  show(0);
  parent.append(canvas, ...(map.frames.length > 0 ? [playerOf(map, show)] : []), keyOf(map));
}
