// Names, health bars and speech, drawn in pixels so that they stay sharp.
import type { Point, Realm } from '../realm';
import type { Camera } from './camera';
import { type Pen, penOf, slab } from './paint';

const SPEECH_MS = 5000;
const MOST_LETTERS = 48;
const KEPT_IMAGES = 600;

export class Labels {
  private readonly images = new Map<string, HTMLCanvasElement>();
  private readonly speech = new Map<bigint, { text: string }>();
  /** Where names have gone in this frame. */
  private taken: DOMRect[] = [];

  constructor(
    realm: Realm,
    private readonly pen: Pen,
    private readonly camera: Camera,
  ) {
    realm.onEvent('chat', ({ speaker, text }) => {
      const letters = [...text];
      const said = {
        text: letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS).join('')}…` : text,
      };
      this.speech.set(speaker, said);
      setTimeout(() => this.speech.get(speaker) === said && this.speech.delete(speaker), SPEECH_MS);
    });
  }

  begin(): void {
    this.pen.resetTransform();
    this.pen.globalAlpha = 1;
    this.taken = [];
  }

  bar(at: Point, share: number, colour: string): void {
    const { pen } = this;
    const { x, y } = this.camera.toCanvas(at);
    const unit = Math.max(1, Math.round(this.camera.density));
    pen.fillStyle = '#18202a';
    pen.fillRect(x - 14 * unit, y - 2 * unit, 28 * unit, 5 * unit);
    pen.fillStyle = colour;
    pen.fillRect(x - 13 * unit, y - unit, Math.ceil(26 * unit * share), 3 * unit);
  }

  /** A name that would cover an earlier one is left out, so give the important ones first. */
  name(at: Point, text: string, colour: string): void {
    const image = this.imageOf(text, colour);
    const box = this.boxOf(image, at, 2);
    const covered = (other: DOMRect): boolean =>
      Math.abs(other.y - box.y) < box.height * 0.6 &&
      other.left < box.right &&
      box.left < other.right;
    if (this.taken.some(covered)) return;
    this.taken.push(box);
    this.pen.drawImage(image, box.x, box.y);
  }

  /** What this hero has just said, if anything. */
  bubble(at: Point, speaker: bigint): void {
    const said = this.speech.get(speaker);
    if (!said) return;
    const image = this.imageOf(said.text, 'speech');
    const { x, y } = this.boxOf(image, at, 21);
    this.pen.drawImage(image, x, y);
  }

  private boxOf({ width, height }: HTMLCanvasElement, at: Point, lift: number): DOMRect {
    const { x, y } = this.camera.toCanvas(at);
    return new DOMRect(
      x - (width >> 1),
      y - height - Math.round(lift * this.camera.density),
      width,
      height,
    );
  }

  private imageOf(text: string, colour: string): HTMLCanvasElement {
    const key = `${this.camera.density} ${colour} ${text}`;
    if (this.images.size > KEPT_IMAGES) this.images.clear();
    const image = this.images.get(key) ?? this.paint(text, colour);
    this.images.set(key, image);
    return image;
  }

  private paint(text: string, colour: string): HTMLCanvasElement {
    const { density } = this.camera;
    const spoken = colour === 'speech';
    const font = (this.pen.font = spoken
      ? '12px system-ui, sans-serif'
      : '600 11px system-ui, sans-serif');
    const width =
      Math.min(this.pen.measureText(text).width, spoken ? 400 : 220) + (spoken ? 16 : 4);
    const height = spoken ? 22 : 17;
    const pen = penOf(Math.ceil(width * density), Math.ceil(height * density));
    pen.scale(density, density);
    Object.assign(pen, { font, textAlign: 'center', textBaseline: 'middle', lineJoin: 'round' });
    if (spoken) {
      slab(pen, 0, 0, width, height, 'rgb(255 253 245 / 94%)', 9);
    } else {
      Object.assign(pen, { lineWidth: 3, strokeStyle: 'rgb(15 22 30 / 80%)' });
      pen.strokeText(text, width / 2, height / 2, width - 4);
    }
    pen.fillStyle = spoken ? '#20262e' : colour;
    pen.fillText(text, width / 2, height / 2, width - 4);
    return pen.canvas;
  }
}
