// One frame: the land, what stands on it from back to front, the night, and then the labels.
import type { Hero, Monster } from 'realm-schema';
import { landOf } from '../land';
import { darkness, distance, ownHero, ownParty, type Point, type Realm } from '../realm';
import { Bolts } from './bolts';
import { Camera } from './camera';
import { drawCamps, drawQuestMarks, labelCamps } from './camps';
import { type Actor, Cast } from './cast';
import { Effects } from './effects';
import { drawShield, Wardrobe } from './heroes';
import { Labels } from './labels';
import { drawMonster, HEIGHTS } from './monsters';
import { type Light, Night } from './night';
import { GOLD, MATE, oval, type Pen } from './paint';
import { drawShrine } from './shrines';
import { Terrain } from './terrain';
import { drawBolt, drawDoor, drawGate, drawLair, drawLoot, drawMarker } from './things';

/** In a crowd, only so many of the nearest get a name and a lantern. */
const MOST_NAMED = 60;

/** What the player is doing, which is shown before the server hears of it. */
type Intent = { aim: number; target: bigint };

function above({ x, y }: Point, metres: number): Point {
  return { x, y: y - metres };
}

export class Scene {
  readonly camera: Camera;
  readonly bolts: Bolts;
  private readonly pen: Pen;
  private readonly labels: Labels;
  private readonly effects = new Effects();
  private readonly night = new Night();
  private readonly heroes: Cast<'hero'>;
  private readonly monsters: Cast<'monster'>;
  private readonly loot: Cast<'loot'>;
  private terrain?: Terrain;
  private wardrobe?: Wardrobe;

  constructor(
    private readonly realm: Realm,
    canvas: HTMLCanvasElement,
  ) {
    this.pen = canvas.getContext('2d', { alpha: false }) as Pen;
    this.camera = new Camera(canvas);
    this.labels = new Labels(realm, this.pen, this.camera);
    this.heroes = new Cast(realm, 'hero');
    this.monsters = new Cast(realm, 'monster', ({ pose }) =>
      this.effects.burst(pose, '#f4f0e4', 3),
    );
    this.bolts = new Bolts(realm, (at) => this.effects.burst(at, '#ffd08a', 0.8));
    this.loot = new Cast(realm, 'loot', ({ pose }) => this.effects.burst(pose, GOLD, 1.4));
  }

  draw(nowMs: number, intent: Intent): void {
    const { realm, pen, camera } = this;
    const [own, land] = [ownHero(realm), landOf(realm)];
    if (!own || !land) return;
    const [tick, seconds] = [realm.drawTick(nowMs), nowMs / 1000];
    camera.fit();
    ({ x: camera.x, y: camera.y } = own.poseAt(tick));
    if (this.terrain?.land !== land || this.terrain.pixelsAMetre !== camera.pixelsAMetre)
      this.terrain = new Terrain(land, camera.pixelsAMetre);
    if (this.wardrobe?.pixelsAMetre !== camera.pixelsAMetre)
      this.wardrobe = new Wardrobe(camera.pixelsAMetre);

    const area = camera.area(3);
    const heroes = this.heroes.at(tick, area);
    const monsters = this.monsters.at(tick, area);
    const bolts = this.bolts.at(tick);
    heroes.sort((a, b) => distance(a.pose, camera) - distance(b.pose, camera));

    this.terrain.draw(pen, camera, seconds);
    this.drawFloor(tick, seconds);
    this.drawRings(heroes, intent);
    this.drawFigures(heroes, monsters, intent, seconds);
    this.drawShields(tick);
    for (const bolt of bolts) drawBolt(pen, bolt.own, bolt.pose);
    drawQuestMarks(pen, realm, tick, seconds);
    this.effects.draw(pen, seconds);
    const dark = darkness(realm);
    if (dark > 0) this.night.draw(pen, camera, dark, this.lights(heroes, bolts));
    this.drawLabels(heroes, monsters, intent);
  }

  private drawFloor(tick: number, seconds: number): void {
    const { realm, pen } = this;
    drawCamps(pen, realm, seconds);
    for (const box of realm.geometry?.boxes ?? []) if (box.material === 'door' && box.blocksMovement) drawDoor(pen, box);
    for (const { fields } of realm.all('lair')) drawLair(pen, fields.kind, fields.position);
    for (const { fields } of realm.all('gate'))
      drawGate(pen, fields.leads_out, fields.position, seconds);
    for (const { fields } of realm.all('shrine')) drawShrine(pen, fields.position, seconds);
    for (const { entity, pose } of this.loot.at(tick, this.camera.area(2)))
      drawLoot(pen, entity.fields.item.kind, pose, seconds);
    for (const at of ownParty(realm)?.fields.markers.values() ?? []) drawMarker(pen, at, seconds);
  }

  private drawRings(heroes: Actor<Hero>[], { target }: Intent): void {
    this.pen.lineWidth = 0.16;
    for (const { entity, pose } of heroes) {
      const colour = entity.id === this.realm.avatar ? GOLD : entity.id === target ? '#fff' : '';
      if (colour) oval(this.pen, pose.x, pose.y + 0.7, 1.35, 0.72, 'rgb(20 25 35 / 18%)', colour);
    }
  }

  private drawFigures(
    heroes: Actor<Hero>[],
    monsters: Actor<Monster>[],
    { aim }: Intent,
    seconds: number,
  ): void {
    const { pen, camera } = this;
    // The player's own hero goes on top, so that no crowd hides it.
    const depth = ({ entity, pose }: Actor<unknown>): number =>
      entity.id === this.realm.avatar ? Infinity : pose.y;
    for (const actor of [...heroes, ...monsters].sort((a, b) => depth(a) - depth(b))) {
      const { id, fields } = actor.entity;
      const { pose, bounce } = actor;
      if (fields.health < (actor.health ?? 0)) this.effects.burst(pose, '#ff5546', 1.6);
      actor.health = fields.health;
      pen.globalAlpha = actor.presence;
      if ('species' in fields) {
        camera.aim(pen);
        drawMonster(pen, fields.species, pose, bounce, seconds);
      } else {
        const facing = id === this.realm.avatar ? aim : pose.facing;
        pen.resetTransform();
        this.wardrobe?.draw(pen, camera.toCanvas(above(pose, bounce)), id, fields, facing);
      }
    }
    camera.aim(pen);
  }

  /** A shield has no position of its own: it is wherever its parent is. */
  private drawShields(tick: number): void {
    for (const { parent, fields } of this.realm.all('shield')) {
      const hero = this.realm.get('hero', parent);
      if (hero) drawShield(this.pen, hero.poseAt(tick), fields.strength);
    }
    this.pen.globalAlpha = 1;
  }

  private lights(heroes: Actor<Hero>[], bolts: { pose: Point }[]): Light[] {
    return [
      { x: this.camera.x, y: this.camera.y, reach: 20 },
      ...heroes.slice(0, MOST_NAMED).map(({ pose }) => ({ ...pose, reach: 4.5 })),
      ...bolts.map(({ pose }) => ({ ...pose, reach: 3.5 })),
      ...this.realm.all('gate').map(({ fields }) => ({ ...fields.position, reach: 11 })),
      ...(this.terrain?.land.buildings ?? []).map(({ min, max }) => ({
        x: (min.x + max.x) / 2,
        y: max.y - 2,
        reach: 9,
      })),
    ];
  }

  private drawLabels(heroes: Actor<Hero>[], monsters: Actor<Monster>[], { target }: Intent): void {
    const { labels, realm } = this;
    const mates = ownParty(realm)?.fields.mates;
    labels.begin();
    labelCamps(labels, realm);
    for (const { entity, pose } of monsters) {
      const { fields } = entity;
      const share = fields.health / fields.full_health;
      if (share < 1) labels.bar(above(pose, HEIGHTS[fields.species]), share, '#ff6a55');
    }
    const matters = ({ entity: { id } }: Actor<Hero>): boolean =>
      id === realm.avatar || id === target || mates?.has(id) === true;
    const others = heroes.filter((hero) => !matters(hero)).slice(0, MOST_NAMED);
    const named = [...heroes.filter(matters), ...others];
    for (const { entity, pose } of named) {
      const { health } = entity.fields;
      labels.bar(above(pose, 2), health / 100, health < 35 ? '#ff6a55' : '#6fd387');
    }
    for (const { entity, pose } of named) {
      const colour = entity.id === realm.avatar ? GOLD : mates?.has(entity.id) ? MATE : '#fff';
      labels.name(above(pose, 2), entity.fields.name, colour);
    }
    for (const { entity, pose } of heroes) labels.bubble(above(pose, 2), entity.id);
    for (const { fields } of realm.all('gate'))
      labels.name(
        above(fields.position, 3),
        fields.leads_out ? 'To the town' : 'To the dungeon',
        '#e6c8ff',
      );
  }
}
