// From keys and the mouse to inputs.
import type { Steer } from 'realm-schema';
import type { Scene } from './draw/scene';
import { byId } from './hud/dom';
import { distance, type Point, type Realm } from './realm';
import { canFire, type Predicted, stepIn } from './steps';

const FAR_METRES = 25;

export class Controls {
  /** In radians. The page shows it at once, without waiting for the server. */
  aim = 0;
  /** The hero nearest the pointer, whom an invitation or a trade would go to. */
  target = 0n;
  private pointer: Point = { x: innerWidth / 2, y: innerHeight / 2 };
  private readonly held = new Set<string>();
  /** Since the last steer, since a tap can be over before the next. */
  private readonly tapped = new Set<string>();

  constructor(
    private readonly realm: Realm,
    private readonly scene: Scene,
  ) {
    addEventListener('keydown', (event) => this.press(event));
    addEventListener('keyup', (event) => this.held.delete(event.code));
    addEventListener('pointermove', ({ x, y }) => (this.pointer = { x, y }));
    addEventListener('pointerup', () => this.held.delete('Mouse'));
    addEventListener('blur', () => this.held.clear());
    byId('world').addEventListener('contextmenu', (event) => event.preventDefault());
    byId('world').addEventListener('pointerdown', ({ button }) => {
      if (button === 0) this.hold('Mouse');
    });
    realm.predict('steer', () => this.steer(), stepIn(realm));
  }

  private press(event: KeyboardEvent): void {
    const { realm } = this;
    const { code } = event;
    if (event.target instanceof HTMLInputElement || event.repeat) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    this.hold(code);
    if (code === 'KeyQ') realm.send('sneak');
    if (code === 'KeyF') realm.send('invite', { hero: this.target });
    if (code === 'KeyT') realm.send('open_trade', { hero: this.target });
    if (code === 'KeyM') realm.send('mark', { at: this.scene.camera.toWorld(this.pointer) });
    if (code === 'KeyH') byId('legend').hidden = !byId('legend').hidden;
    if (/^Digit[1-9]$/.test(code)) realm.send('use', { slot: Number(code.at(-1)) - 1 });
  }

  private hold(code: string): void {
    this.held.add(code);
    this.tapped.add(code);
  }

  private holds(...codes: string[]): number {
    return Number(codes.some((code) => this.held.has(code) || this.tapped.has(code)));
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

  /** The SDK asks for one each tick. */
  private steer(): Steer {
    const { camera } = this.scene;
    const pointed = camera.toWorld(this.pointer);
    this.aim = Math.atan2(pointed.y - camera.y, pointed.x - camera.x);
    this.chooseTarget(pointed);
    const steer = {
      x: this.holds('KeyD', 'ArrowRight') - this.holds('KeyA', 'ArrowLeft'),
      y: this.holds('KeyS', 'ArrowDown') - this.holds('KeyW', 'ArrowUp'),
      aim: this.aim,
      firing: this.holds('Mouse') > 0,
    };
    this.tapped.clear();
    const hero = this.realm.predicted as Predicted;
    if (steer.firing && canFire(this.realm, hero)) this.scene.bolts.fire(hero.position, this.aim);
    return steer;
  }
}
