// A wall clock for one process, by libfaketime. As on a real machine, setting it leaves the monotonic clock alone.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './program.mjs';

export class WallClock {
  file = join(scratchFolder(), 'offset');

  /** To so many seconds from the true time. */
  set(seconds) {
    writeFileSync(`${this.file}.new`, `${seconds < 0 ? '' : '+'}${seconds}`);
    renameSync(`${this.file}.new`, this.file);
  }

  get environment() {
    return {
      ...process.env,
      LD_PRELOAD: '/usr/$LIB/faketime/libfaketimeMT.so.1',
      FAKETIME_TIMESTAMP_FILE: this.file,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_DISABLE_SHM: '1',
      ASAN_OPTIONS: 'verify_asan_link_order=0',
    };
  }
}
