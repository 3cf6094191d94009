// The world around the player.
import { drawGround, fillCircle } from './ground';
import { colourOf, type Place, type Player, type State } from './peer';

const GLIDE_MS = 110;
const SPEECH_MS = 7000;
const SPEECH_CHARACTERS = 40;
const AVATAR_PIXELS = 10;

export class Scene {
  private readonly pen: CanvasRenderingContext2D;
  private readonly speech = new Map<string, { text: string; until: number }>();
  /** Where each avatar is drawn. It glides towards the latest news, which comes in steps. */
  private shown = new Map<string, Place>();
  private centre: Place = [0, 0];
  private pixelsPerMetre = 1;
  private drawnAt = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  }

  placeAt(left: number, top: number): Place {
    return [
      this.centre[0] + (left - this.canvas.clientWidth / 2) / this.pixelsPerMetre,
      this.centre[1] + (top - this.canvas.clientHeight / 2) / this.pixelsPerMetre,
    ];
  }

  showSpeech(id: string, line: string): void {
    const characters = [...line];
    const text = characters.length > SPEECH_CHARACTERS ? `${characters.slice(0, SPEECH_CHARACTERS).join('')}…` : line;
    this.speech.set(id, { text, until: performance.now() + SPEECH_MS });
  }

  draw(state: State, withLinks: boolean, now: number): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.glide(state, now);
    this.centre = this.shown.get(state.id) ?? this.centre;
    this.pixelsPerMetre = Math.min(width, height) / (2.15 * state.view);

    this.drawLand(state, width, height);
    if (withLinks) this.drawLinks(state);
    const visible = [...state.nearby.filter((other) => other.in_view), state];
    for (const player of visible) this.drawAvatar(player, player === state);
    for (const [id, { until }] of this.speech) if (until < now) this.speech.delete(id);
    for (const player of visible) this.drawSpeech(player);
  }

  private glide(state: State, now: number): void {
    const share = 1 - Math.exp((this.drawnAt - now) / GLIDE_MS);
    this.drawnAt = now;
    this.shown = new Map(
      [state, ...state.nearby].map(({ id, x, y }) => {
        const [oldX, oldY] = this.shown.get(id) ?? [x, y];
        const teleported = Math.hypot(x - oldX, y - oldY) > state.view;
        return [id, teleported ? [x, y] : [oldX + share * (x - oldX), oldY + share * (y - oldY)]];
      }),
    );
  }

  private screenPlaceOf({ id, x, y }: Player): Place {
    const [shownX, shownY] = this.shown.get(id) ?? [x, y];
    return [
      this.canvas.clientWidth / 2 + (shownX - this.centre[0]) * this.pixelsPerMetre,
      this.canvas.clientHeight / 2 + (shownY - this.centre[1]) * this.pixelsPerMetre,
    ];
  }

  private drawLand(state: State, width: number, height: number): void {
    const { pen, pixelsPerMetre } = this;
    const [left, top] = this.placeAt(0, 0);
    pen.save();
    pen.scale(pixelsPerMetre, pixelsPerMetre);
    pen.translate(-left, -top);
    drawGround(pen, state, new DOMRect(left, top, width / pixelsPerMetre, height / pixelsPerMetre));
    pen.restore();

    // Dusk beyond the view.
    pen.fillStyle = '#0b1016a0';
    pen.beginPath();
    pen.rect(0, 0, width, height);
    pen.arc(width / 2, height / 2, state.view * pixelsPerMetre, 0, 2 * Math.PI);
    pen.fill('evenodd');
  }

  private drawLinks(state: State): void {
    const { pen } = this;
    pen.strokeStyle = '#ffffff38';
    pen.setLineDash([4, 5]);
    pen.beginPath();
    for (const other of state.nearby.filter((each) => each.neighbour)) {
      pen.moveTo(...this.screenPlaceOf(state));
      pen.lineTo(...this.screenPlaceOf(other));
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  private drawAvatar(player: Player, isOwn: boolean): void {
    const { pen } = this;
    const [x, y] = this.screenPlaceOf(player);
    fillCircle(pen, x + 1, y + 3, AVATAR_PIXELS + 2, '#00000045');
    fillCircle(pen, x, y, AVATAR_PIXELS + 2, isOwn ? 'white' : '#11171f');
    fillCircle(pen, x, y, AVATAR_PIXELS, colourOf(player.id));
    for (const side of [-1, 1]) fillCircle(pen, x + side * 3.5, y - 1.5, 1.5, '#11171f');
    pen.font = '600 12px system-ui, sans-serif';
    pen.textAlign = 'center';
    pen.fillStyle = 'white';
    pen.fillText(player.name, x, y + AVATAR_PIXELS + 17);
  }

  private drawSpeech(player: Player): void {
    const text = this.speech.get(player.id)?.text;
    if (!text) return;
    const { pen } = this;
    const [x, y] = this.screenPlaceOf(player);
    pen.font = '13px system-ui, sans-serif';
    const width = pen.measureText(text).width + 18;
    const bottom = y - AVATAR_PIXELS - 11;
    pen.fillStyle = 'white';
    pen.beginPath();
    pen.roundRect(x - width / 2, bottom - 26, width, 26, 8);
    pen.moveTo(x - 5, bottom);
    pen.lineTo(x + 5, bottom);
    pen.lineTo(x, bottom + 6);
    pen.fill();
    pen.fillStyle = '#11171f';
    pen.fillText(text, x, bottom - 8.5);
  }
}
