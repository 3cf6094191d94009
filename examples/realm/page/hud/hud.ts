// The panels over the world. Each `start` function returns what brings its panel up to date.
import type { Realm } from '../realm';
import { startBag } from './bag';
import { startChat } from './chat';
import { byId } from './dom';
import { startMinimap } from './minimap';
import { startParty } from './party';
import { startQuests } from './quests';
import { startShrine } from './shrine';
import { startStatus } from './status';
import { startTrade } from './trade';

const REFRESH_MS = 100;

export function startHud(realm: Realm): void {
  byId('hud').hidden = false;
  startChat(realm);
  const panels = [
    startStatus,
    startBag,
    startParty,
    startQuests,
    startTrade,
    startShrine,
    startMinimap,
  ];
  const refreshers = panels.map((start) => start(realm));
  setInterval(() => refreshers.forEach((refresh) => refresh()), REFRESH_MS);
}
