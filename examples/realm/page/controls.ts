// From keys, the mouse and fingers to inputs.
import type { Steer } from 'realm-schema';
import type { Scene } from './draw/scene';
import { byId, isTouchScreen } from './hud/dom';
import { distance, type Point, type Realm } from './realm';
import { canFire, type Predicted, stepIn } from './steps';
import { Stick } from './stick';

/** As far as a bolt flies, and as heroes can trade. */
const FAR_METRES = 25;
/** How far from a hero a tap may land, in pixels of the page. */
const FINGER_PIXELS = 44;

type Sighting = { id: bigint; at: Point };

export class Controls {
  /** In radians. The page shows it at once, without waiting for the server. */
  aim = 0;
  /** The hero that was tapped or is nearest the mouse, whom an invitation or a trade goes to. */
  target = 0n;
  /** Whether the player last used a finger, and not a mouse. */
  byTouch = isTouchScreen();
  private readonly walkStick = new Stick(byId('walk-stick'));
  private readonly fireStick = new Stick(byId('fire-stick'));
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
    addEventListener('pointermove', (event) => this.notePointer(event));
    addEventListener('pointerdown', (event) => this.notePointer(event));
    addEventListener('pointerup', () => this.held.delete('Mouse'));
    addEventListener('blur', () => this.held.clear());
    byId('world').addEventListener('contextmenu', (event) => event.preventDefault());
    byId('world').addEventListener('pointerdown', ({ button, pointerType, x, y }) => {
      if (pointerType === 'touch') this.tap({ x, y });
      else if (button === 0) this.hold('Mouse');
    });
    realm.predict('steer', () => this.steer(), stepIn(realm));
  }

  private notePointer({ pointerType, x, y }: PointerEvent): void {
    this.byTouch = pointerType === 'touch';
    this.pointer = { x, y };
  }

  private tap(onPage: Point): void {
    const { camera } = this.scene;
    const metres = (FINGER_PIXELS * camera.density) / camera.pixelsAMetre;
    this.target = this.nearest('hero', camera.toWorld(onPage), metres)?.id ?? 0n;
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

  /** Of the others that are in reach of the player's hero, the nearest to a point. */
  private nearest(type: 'hero' | 'monster', to: Point, within = Infinity): Sighting | undefined {
    const { realm } = this;
    const tick = realm.drawTick();
    let found: Sighting | undefined;
    for (const entity of realm.all(type)) {
      const at = entity.poseAt(tick);
      if (entity.id === realm.avatar || distance(at, this.scene.camera) > FAR_METRES) continue;
      if (distance(at, to) >= within) continue;
      within = distance(at, to);
      found = { id: entity.id, at };
    }
    return found;
  }

  private aimAt({ x, y }: Point): void {
    const { camera } = this.scene;
    this.aim = Math.atan2(y - camera.y, x - camera.x);
  }

  private followMouse(): void {
    const pointed = this.scene.camera.toWorld(this.pointer);
    this.aimAt(pointed);
    this.target = this.nearest('hero', pointed)?.id ?? 0n;
  }

  /** A thumb that only rests on the fire stick shoots at the nearest monster. */
  private followSticks(firing: boolean): void {
    const way = this.fireStick.tilt ?? this.walkStick.tilt;
    if (way) this.aim = Math.atan2(way.y, way.x);
    const prey = firing && !this.fireStick.tilt && this.nearest('monster', this.scene.camera);
    if (prey) this.aimAt(prey.at);
  }

  /** The SDK asks for one each tick. */
  private steer(): Steer {
    const firing = this.fireStick.takePress() || this.holds('Mouse') > 0;
    if (this.byTouch) this.followSticks(firing);
    else this.followMouse();
    const way = this.walkStick.tilt ?? {
      x: this.holds('KeyD', 'ArrowRight') - this.holds('KeyA', 'ArrowLeft'),
      y: this.holds('KeyS', 'ArrowDown') - this.holds('KeyW', 'ArrowUp'),
    };
    this.tapped.clear();
    const hero = this.realm.predicted as Predicted;
    if (firing && canFire(this.realm, hero)) this.scene.bolts.fire(hero.position, this.aim);
    return { ...way, aim: this.aim, firing };
  }
}
