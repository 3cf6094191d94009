// A player through the TypeScript SDK, as a browser would be.
import { Client } from '../clients/typescript/sdk.mjs';
import { until } from './server.mjs';
import { WebSocket } from './websocket.mjs';

globalThis.WebSocket = WebSocket;

/** Gives the client once it plays. It leaves when the test ends. */
export async function play(test, options) {
  const client = new Client(options);
  test.after(() => client.close());
  await until(`${options.name} to play`, () => client.state === 'playing');
  return client;
}
