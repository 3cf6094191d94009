// The link to the player's own peer. docs/openapi-overlay.yaml describes what it carries.

export interface Player {
  id: string;
  name: string;
  x: number;
  y: number;
}

export interface ChatLine {
  number: number;
  id: string;
  name: string;
  text: string;
  private: boolean;
}

export interface State extends Player {
  world_size: number;
  view: number;
  joined: boolean;
  nearby: (Player & { in_view: boolean; neighbour: boolean })[];
  chat: ChatLine[];
}

export type Place = [number, number];
export type Order = { walk: Place | null } | { teleport: Place } | { say: string };

export interface Listener {
  opened(): void;
  state(state: State): void;
  problem(message: string): void;
  closed(): void;
}

const RECONNECT_MS = 1000;

/** Stays connected, and gives the function that sends an order. It returns false while it cannot. */
export function connect(listener: Listener): (order: Order) => boolean {
  let socket: WebSocket;
  const open = (): void => {
    socket = new WebSocket(`ws://${location.host}/v1/peer`);
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => listener.opened();
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      const message = JSON.parse(new TextDecoder().decode(data)) as State | { error: string };
      if ('error' in message) listener.problem(message.error);
      else listener.state(message);
    };
    socket.onclose = () => {
      listener.closed();
      setTimeout(open, RECONNECT_MS);
    };
  };
  open();
  return (order) => {
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(order));
    return true;
  };
}

/** The same on every player's screen. */
export function colourOf(id: string): string {
  return `hsl(${parseInt(id.slice(0, 6), 16) % 360} 75% 68%)`;
}
