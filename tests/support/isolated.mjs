// For servers that must reach nothing: a network namespace that has only loopback.
import { execFileSync, spawnSync } from 'node:child_process';

/** Runs this file again in one, and calls `work` there. */
export function isolated(work) {
  if (process.env.THRONG_ISOLATED) {
    execFileSync('ip', ['link', 'set', 'lo', 'up']);
    work();
    return;
  }
  const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const env = { ...process.env, THRONG_ISOLATED: '1', PATH: `${process.env.PATH}:/usr/sbin` };
  const again = ['--net', ...asUser, process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.exitCode = spawnSync('unshare', again, { env, stdio: 'inherit' }).status ?? 1;
}
