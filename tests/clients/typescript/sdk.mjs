// The SDK, as the build has bundled it.
import { pathToFileURL } from 'node:url';
import { program } from '../../support/program.mjs';

export const { Account, Client, Core } = await import(new URL('sdk.mjs', pathToFileURL(program)));
