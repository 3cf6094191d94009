// The support desk's tests, on PostgreSQL.
import { after } from 'node:test';
import { startPostgres } from '../../support/postgres.mjs';

const server = await startPostgres();
after(() => server.stop());
process.env.INN_POSTGRES = server.url;
await import('./desk.mjs');
