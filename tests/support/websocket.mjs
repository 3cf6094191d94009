// As much of a browser's WebSocket as the SDK uses, since Node.js 18 has none.
import { randomBytes } from 'node:crypto';
import { get } from 'node:http';

const [BINARY, CLOSE] = [2, 8];

export class WebSocket {
  static OPEN = 1;
  readyState = 0;
  #socket;
  #unread = Buffer.alloc(0);

  constructor(url) {
    const headers = {
      connection: 'Upgrade',
      upgrade: 'websocket',
      'sec-websocket-version': 13,
      'sec-websocket-key': randomBytes(16).toString('base64'),
    };
    const request = get(url.replace(/^ws/, 'http'), { headers, agent: false });
    request.on('socket', (socket) => {
      this.#socket = socket.setNoDelay().on('error', () => {});
      socket.on('close', () => ((this.readyState = 3), this.onclose?.()));
    });
    request.on('error', () => {}).on('response', () => this.close());
    request.on('upgrade', (_, socket, head) => {
      this.readyState = WebSocket.OPEN;
      this.onopen?.();
      this.#take(head);
      socket.on('data', (bytes) => this.#take(bytes));
    });
  }

  /** At most 65,535 bytes. The mask is zero, which leaves them as they are. */
  send(bytes) {
    const size = bytes.length < 126 ? [bytes.length] : [126, bytes.length >> 8, bytes.length & 255];
    size[0] |= 128;
    this.#socket.write(Buffer.concat([Buffer.from([128 | BINARY, ...size, 0, 0, 0, 0]), bytes]));
  }

  close() {
    this.#socket?.destroy();
  }

  #take(bytes) {
    let unread = Buffer.concat([this.#unread, bytes]);
    while (unread.length >= 2) {
      const start = unread[1] === 126 ? 4 : 2;
      if (unread.length < start) break;
      const end = start + (start === 4 ? unread.readUInt16BE(2) : unread[1]);
      if (unread.length < end) break;
      if ((unread[0] & 15) === CLOSE) this.close();
      if ((unread[0] & 15) === BINARY) this.onmessage?.({ data: unread.subarray(start, end) });
      unread = unread.subarray(end);
    }
    this.#unread = unread;
  }
}
