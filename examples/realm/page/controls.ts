// From keys and the mouse to inputs.
import type { Scene } from './draw/scene';
import { byId } from './hud/dom';
import { distance, type Point, type Realm } from './realm';

const STEER_MS = 40;
const FAR_METRES = 25;

export class Controls {
  /** In radians. The page shows it at once, without waiting for the server. */
  aim = 0;
  /** The hero nearest the pointer, whom an invitation or a trade would go to. */
  target = 0n;
  private pointer: Point = { x: innerWidth / 2, y: innerHeight / 2 };
  private readonly held = new Set<string>();
  /** A click can be over before the next steer. */
  private clicked = false;
  private lastSteer = '';

  constructor(
    private readonly realm: Realm,
    private readonly scene: Scene,
  ) {
    addEventListener('keydown', (event) => this.press(event));
    addEventListener('keyup', (event) => this.release(event.code));
    addEventListener('pointermove', ({ x, y }) => (this.pointer = { x, y }));
    addEventListener('pointerup', () => this.release('Mouse'));
    addEventListener('blur', () => this.release(...this.held));
    byId('world').addEventListener('contextmenu', (event) => event.preventDefault());
    byId('world').addEventListener('pointerdown', ({ button }) => {
      if (button !== 0) return;
      this.held.add('Mouse');
      this.clicked = true;
    });
    realm.onState(() => (this.lastSteer = ''));
    setInterval(() => this.steer(), STEER_MS);
  }

  private press(event: KeyboardEvent): void {
    const { realm } = this;
    const { code } = event;
    if (event.target instanceof HTMLInputElement || event.repeat) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    this.held.add(code);
    this.steer();
    if (code === 'KeyQ') realm.send('sneak');
    if (code === 'KeyF') realm.send('invite', { hero: this.target });
    if (code === 'KeyT') realm.send('open_trade', { hero: this.target });
    if (code === 'KeyM') realm.send('mark', { at: this.scene.camera.toWorld(this.pointer) });
    if (code === 'KeyH') byId('legend').hidden = !byId('legend').hidden;
    if (/^Digit[1-9]$/.test(code)) realm.send('use', { slot: Number(code.at(-1)) - 1 });
  }

  private release(...codes: string[]): void {
    for (const code of codes) this.held.delete(code);
    this.steer();
  }

  private holds(...codes: string[]): number {
    return Number(codes.some((code) => this.held.has(code)));
  }

  private chooseTarget(pointed: Point): void {
    let nearest = Infinity;
    this.target = 0n;
    for (const hero of this.realm.all('hero')) {
      const at = hero.poseAt(this.realm.tick);
      if (hero.id === this.realm.avatar || distance(at, this.scene.camera) > FAR_METRES) continue;
      if (distance(at, pointed) < nearest)
        [nearest, this.target] = [distance(at, pointed), hero.id];
    }
  }

  /** The server keeps a hero's heading, so only changes are sent. */
  private steer(): void {
    const { camera } = this.scene;
    const pointed = camera.toWorld(this.pointer);
    this.aim = Math.atan2(pointed.y - camera.y, pointed.x - camera.x);
    this.chooseTarget(pointed);
    const steer = {
      x: this.holds('KeyD', 'ArrowRight') - this.holds('KeyA', 'ArrowLeft'),
      y: this.holds('KeyS', 'ArrowDown') - this.holds('KeyW', 'ArrowUp'),
      aim: Number(this.aim.toFixed(2)),
      firing: this.clicked || this.held.has('Mouse'),
    };
    this.clicked = false;
    const summary = JSON.stringify(steer);
    if (summary === this.lastSteer || this.realm.state !== 'playing') return;
    if (this.realm.send('steer', steer)) this.lastSteer = summary;
  }
}
