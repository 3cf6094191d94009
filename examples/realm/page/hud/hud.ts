// The panels over the world. Each `start` function returns what brings its panel up to date.
import type { Controls } from '../controls';
import type { Realm } from '../realm';
import { startBag } from './bag';
import { startChat } from './chat';
import { startConnection } from './connection';
import { allowTapsWhileWalking, byId } from './dom';
import { startMarket } from './market';
import { startMinimap } from './minimap';
import { startParty } from './party';
import { startQuests } from './quests';
import { startShrine } from './shrine';
import { startStatus } from './status';
import { startTabs } from './tabs';
import { startTarget } from './target';
import { startTrade } from './trade';

const REFRESH_MS = 100;

export function startHud(realm: Realm, controls: Controls): void {
  byId('hud').hidden = false;
  allowTapsWhileWalking();
  startChat(realm);
  const panels = [
    startStatus,
    startConnection,
    startBag,
    startParty,
    startQuests,
    startTrade,
    startShrine,
    startMarket,
    startMinimap,
    () => startTarget(realm, controls),
    startTabs,
  ];
  const refreshers = panels.map((start) => start(realm));
  setInterval(() => refreshers.forEach((refresh) => refresh()), REFRESH_MS);
}
