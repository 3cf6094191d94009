// A program: passes TCP from a free port, which it prints, to a port on loopback, late by some milliseconds each way.
import { connect, createServer } from 'node:net';

const [port, delayMs] = process.argv.slice(2).map(Number);

function carry(from, to) {
  from.setNoDelay();
  from.on('data', (bytes) => setTimeout(() => to.write(bytes), delayMs));
  from.on('error', () => from.destroy());
  from.on('close', () => setTimeout(() => to.end(), delayMs));
}

const server = createServer((near) => {
  const far = connect(port, '127.0.0.1');
  carry(near, far);
  carry(far, near);
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
