// The world from above, which can be panned and zoomed.
import type { Land, Mark, Recording } from './recording';

export function colourOf(type: number): string {
  return `hsl(${(205 + type * 137.5) % 360} 85% 66%)`;
}

function middleOf({ bounds: [left, top, right, bottom] }: Land): [number, number] {
  return [(left + right) / 2, (top + bottom) / 2];
}

export class WorldMap {
  #land: Land;
  #centre: [number, number];
  #zoom = 1;
  #marks: Mark[] = [];

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly recording: Recording,
    onPick: (mark: Mark | undefined) => void,
  ) {
    this.#land = recording;
    this.#centre = middleOf(recording);
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      dragged += Math.hypot(movementX, movementY);
      this.#centre = [this.#centre[0] - movementX / this.#scale, this.#centre[1] - movementY / this.#scale];
    };
    canvas.onclick = (event) => dragged < 4 && onPick(this.#nearest(this.#placeOf(event)));
    canvas.onwheel = (event) => {
      event.preventDefault();
      const before = this.#placeOf(event);
      this.#zoom = Math.min(500, Math.max(0.5, this.#zoom * Math.exp(-event.deltaY / 500)));
      const after = this.#placeOf(event);
      this.#centre = [this.#centre[0] + before[0] - after[0], this.#centre[1] + before[1] - after[1]];
    };
  }

  /** Pixels a metre. */
  get #scale(): number {
    const [left, top, right, bottom] = this.#land.bounds;
    const { clientWidth, clientHeight } = this.canvas;
    return 0.94 * this.#zoom * Math.min(clientWidth / (right - left), clientHeight / (bottom - top));
  }

  #placeOf({ offsetX, offsetY }: MouseEvent): [number, number] {
    return [
      this.#centre[0] + (offsetX - this.canvas.clientWidth / 2) / this.#scale,
      this.#centre[1] + (offsetY - this.canvas.clientHeight / 2) / this.#scale,
    ];
  }

  #nearest([x, y]: [number, number]): Mark | undefined {
    const distance = (mark: Mark): number => Math.hypot(mark.x - x, mark.y - y);
    return this.#marks.filter((mark) => distance(mark) < 20 / this.#scale).sort((a, b) => distance(a) - distance(b))[0];
  }

  draw(land: Land, marks: Mark[], selected: bigint | undefined): void {
    if (land !== this.#land) [this.#land, this.#centre, this.#zoom] = [land, middleOf(land), 1];
    this.#marks = marks;
    const { canvas, recording } = this;
    const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const scale = this.#scale;
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(scale * devicePixelRatio, scale * devicePixelRatio);
    pen.translate(-this.#centre[0], -this.#centre[1]);
    for (const [index, [left, top, right, bottom, blocks]] of [land.bounds, ...land.boxes].entries()) {
      pen.fillStyle = index === 0 ? '#1a2230' : blocks ? '#39455a' : '#ffffff0a';
      pen.fillRect(left, top, right - left, bottom - top);
    }
    pen.lineWidth = 1.5 / scale;
    for (const { id, x, y, facing, type } of marks) {
      const radius = Math.max(recording.types[type].radius, 2.5 / scale);
      pen.fillStyle = pen.strokeStyle = colourOf(type);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + 2 * radius * Math.cos(facing), y + 2 * radius * Math.sin(facing));
      if (id === selected) {
        pen.strokeStyle = 'white';
        pen.moveTo(x + radius + 6 / scale, y);
        pen.arc(x, y, radius + 6 / scale, 0, 2 * Math.PI);
      }
      pen.stroke();
    }
  }
}
