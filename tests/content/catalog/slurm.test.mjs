// Campaigns on a real Slurm. This file runs itself again in a network namespace with only loopback.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { isolated } from '../../support/isolated.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { start, until } from '../../support/server.mjs';
import { exported } from './service.mjs';

const run = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe' }).trim();

async function startSlurm(t) {
  const root = scratchFolder();
  const [host] = hostname().split('.');
  const { username } = userInfo();
  run('ip', 'address', 'add', '127.0.0.2/8', 'dev', 'lo');
  chmodSync(root, 0o755);
  const settings = {
    ClusterName: 'test', SlurmctldHost: `${host}(127.0.0.1)`, CommunicationParameters: 'NoCtldInAddrAny,NoInAddrAny',
    SlurmUser: username, SlurmdUser: username, AuthType: 'auth/munge', AuthInfo: `socket=${root}/munge.sock`,
    StateSaveLocation: `${root}/state`, SlurmdSpoolDir: `${root}/spool`,
    SlurmctldPidFile: `${root}/controller.pid`, SlurmdPidFile: `${root}/node.pid`,
    ProctrackType: 'proctrack/linuxproc', TaskPlugin: 'task/none', MailProg: '/bin/true', KillWait: 2,
    SelectType: 'select/cons_tres', SelectTypeParameters: 'CR_CPU', SlurmdParameters: 'config_overrides',
    SchedulerParameters: 'batch_sched_delay=0,sched_min_interval=0,sched_interval=1', ReturnToService: 2,
    NodeName: `${host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000 State=UNKNOWN`, PartitionName: 'puzzles Nodes=ALL State=UP',
  };
  process.env.SLURM_CONF = join(root, 'slurm.conf');
  writeFileSync(process.env.SLURM_CONF, Object.entries(settings).map((pair) => `${pair.join('=')}\n`).join(''));
  writeFileSync(join(root, 'cgroup.conf'), 'CgroupPlugin=cgroup/v1\n');
  run('mungekey', '-c', '-k', `${root}/munge.key`);
  const files = ['key', 'pid', 'seed'].map((name) => `--${name}-file=${root}/munge.${name}`);
  const daemons = [start('munged', ['-F', `--socket=${root}/munge.sock`, ...files])];
  t.after(() => Promise.all(daemons.map(({ child }) => child.kill('SIGKILL'))));
  await until('munge', () => existsSync(`${root}/munge.pid`));
  daemons.push(start('slurmctld', ['-D']), start('slurmd', ['-D']));
  await until('an idle node', () => run('sinfo', '-h', '-o', '%T') === 'idle', 120);
}

async function campaigns(t) {
  await startSlurm(t);
  const data = join(scratchFolder(), `it's 100% "$HOME"`);
  const spies = scratchFolder();
  writeFileSync(join(spies, 'squeue'), `#!/bin/sh\nprintf x >>${spies}/calls\nexec ${run('which', 'squeue')} "$@"\n`, { mode: 0o755 });
  const env = { ...process.env, PATH: `${spies}:${process.env.PATH}`, SQUEUE_STATES: 'all', SQUEUE_PARTITION: 'other', SCANCEL_PARTITION: 'other' };
  const stock = (flags) => start(program, ['puzzle', 'stock', '--on', 'slurm', '--data', data, '--json', ...flags.split(' ')], { env });
  const queued = () => run('squeue', '-h', '-o', '%i').split('\n').filter(Boolean);

  const refused = stock('--levels 8..10 --count 20 --workers 3');
  assert.equal(await refused.ended, 1);
  assert.match(refused.errors(), /sbatch failed:.*partition/);

  const first = stock('--levels 8..10 --count 20 --submit=--partition=puzzles --submit=--hold');
  await until('three jobs', () => queued().length === 3);
  assert.equal(run('squeue', '-h', '-o', '%m'), '1G\n1G\n1G');
  assert.equal(await first.stop(), 1);
  writeFileSync(join(spies, 'calls'), '');
  const began = performance.now();
  const [cancelled, ...held] = queued();
  run('scancel', cancelled);
  // Limits on a user's jobs need a database, but a draining partition refuses new ones too.
  run('scontrol', 'update', 'PartitionName=puzzles', 'State=DRAIN');
  const second = stock('--levels 8..10 --count 20 --submit=--partition=puzzles');
  await until('a refusal', () => /sbatch failed.*waiting for a job to end/s.test(second.errors()));
  run('scontrol', 'update', 'PartitionName=puzzles', 'State=UP');
  run('scontrol', 'release', held.join());
  assert.equal(await second.ended, 0, second.errors());
  const { resumed, added, short } = JSON.parse(second.output());
  assert.deepEqual([resumed, added, short], [3, exported(data).length, []]);
  assert.ok(readFileSync(join(spies, 'calls')).length <= 1 + (performance.now() - began) / 60e3);
  assert.deepEqual(readdirSync(join(data, 'tasks')).filter((name) => name.endsWith('.events')), []);

  const ownMemory = stock('--levels 11..11 --count 5 --submit=--partition=puzzles --submit=--mem-per-cpu=200');
  assert.equal(await ownMemory.ended, 0, ownMemory.errors());

  const endless = '--size 7 --pins 8 --walk --levels 60..60 --count 1 --task-seconds 600';
  const late = stock(`${endless} --overdue 0.1 --submit=--partition=puzzles`);
  assert.equal(await late.ended, 1);
  assert.equal(JSON.parse(late.output()).overdue, 3);
  await until('an empty queue', () => queued().length === 0);
}

isolated(() => test('campaigns resume, wait, retry and end the overdue on Slurm', campaigns));
