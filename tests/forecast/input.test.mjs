// However a history is written, it gives the same samples or a message that names the cause.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throng, throngJson } from '../support/program.mjs';
import { save } from './histories.mjs';

const first = Date.UTC(2024, 0, 12, 22);
const samples = [1200, 1450, 1100, 12040, 1010, 1300].map((count, hour) => [new Date(first + hour * 3600e3), count]);
const table = (header, line) => `${header}\n${samples.map(([time, count]) => line(time, count)).join('\n')}\n`;
const iso = (time) => time.toISOString();
const local = (locale, options) => (time) => time.toLocaleString(locale, { timeZone: 'UTC', ...options });
const backtest = (text, ...flags) => throngJson(['forecast', 'backtest', save(text), '--holdout', '1', ...flags]);

function refused(text, ...flags) {
  const { status, stderr } = throng(['forecast', 'backtest', save(text), ...flags]);
  assert.equal(status, 2, stderr);
  return stderr;
}

function prometheus(...parts) {
  const result = parts.map(([mode, share]) => ({
    metric: { mode },
    values: [...samples.map(([time, count]) => [time / 1000, `${count * share}`]), [first / 1000 + 9e4, 'NaN']],
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}

const longForm = table('time,mode,players', (time, count) => `${iso(time)},duel,${count - 100}\n${iso(time)},race,100`);

const spellings = {
  'no header, newest first': samples.map(([time, count]) => `${time / 1000} ${count}`).reverse().join('\n'),
  'milliseconds under a title and units': table('Export\n\nCCU;Time;Queue\nplayers;ms;-', (time, count) => `${count};${+time};3`),
  'a mark, quotes and more columns': table('\ufeff"DateTime","Players","Players Trend"', (time, count) => `"${iso(time)}",${count},1.5\r`),
  'American dates and thousands': table('When,Online', (time, count) => `"${local('en-US')(time)}","${count.toLocaleString('en-US')}"`),
  'German dates and decimals': table('Zeit;Spieler', (time, count) => `${local('de-DE')(time)};${count.toLocaleString('de-DE')},0`),
  'months by name': table('date\tusers', (time, count) => `${time.toUTCString()}\t${count}`),
  'another zone': table('t,n', (time, count) => `${iso(new Date(+time + 19800e3)).replace('Z', '+05:30')},${count}`),
  'date and time apart': table('date,time,count', (time, count) => `${iso(time).replace('T', ',')},${count}`),
  "a spreadsheet's days": table('date,players', (time, count) => `${(time / 864e5 + 25569).toFixed(7)},${count}`),
  'jitter and repeats': table('time,players', (time, count) => `${time / 1000 + (count % 7)},${count}\n`.repeat(2)),
  'modes to add up': longForm,
  'Prometheus, to add up': prometheus(['duel', 0.75], ['race', 0.25]),
};

for (const [name, text] of Object.entries(spellings)) {
  test(name, () => {
    const result = backtest(text);
    assert.deepEqual(
      [result.samples, result.step_seconds, result.from, result.mae.last],
      [6, 3600, '2024-01-12T22:00:00Z', (250 + 350 + 10940 + 11030 + 290) / 5],
    );
  });
}

test('--by parts series, and --series picks one', () => {
  const { series } = backtest(longForm, '--by', 'Mode');
  assert.deepEqual(series.map(({ name, mae }) => [name, mae.last]), [['duel', 4572], ['race', 0]]);
  assert.equal(backtest(prometheus(['duel', 0.75], ['race', 0.25]), '--by', 'mode', '--series', 'race').mae.last, 1143);
});

test('gaps are told, and older, sparser rows are left out', () => {
  const days = Array.from({ length: 30 }, (_, day) => 1.7e9 + (day - 30) * 86400);
  const minutes = Array.from({ length: 50 }, (_, minute) => `${1.7e9 + minute * 60},${minute > 9 && minute < 20 ? '' : 5}`);
  const { stderr } = throng(['forecast', 'backtest', save([...days.map((time) => `${time},5`), ...minutes].join('\n'))]);
  assert.match(stderr, /40 samples at a step of 1m; filled 10 steps in 1 gap, the longest 10m; left out 30 older/);
});

test('what could be read two ways needs a flag', () => {
  const dates = 'date,players\n01/02/2024,5\n02/02/2024,6\n03/02/2024,7\n';
  assert.match(refused(dates), /:2: '01\/02\/2024' could have the day or the month first; give --dates/);
  assert.equal(backtest(dates, '--dates', 'day-first').to, '2024-02-03T00:00:00Z');
  const thousands = table('time;players', (time, count) => `${iso(time)};${count.toLocaleString('de-DE')}`);
  assert.match(refused(thousands), /:2: '1.200' could have thousands or decimals; give --decimal/);
  assert.equal(backtest(thousands, '--decimal', 'comma').mae.last, 4572);
  const columns = table('time,eu,us', (time, count) => `${iso(time)},1,${count}`);
  assert.match(refused(columns), /--value, from columns 2 'eu', 3 'us'/);
  assert.equal(backtest(columns, '--value', '3').mae.last, 4572);
});

test('bad input is named', () => {
  const good = table('time,players', (time, count) => `${iso(time)},${count}`);
  assert.match(refused(''), /no row with a time and a count/);
  assert.match(refused(good.replace('1100', '-4')), /:4: column 2 is -4/);
  assert.match(refused(good.replace('01-13T00', '01-32T00')), /:4: '2024-01-32T00:00:00.000Z' is not a time/);
  assert.match(refused(good.replace('2024-01-12T22', '1970-01-01T00')), /1970-01-01T00:00:00Z to .* stray time/);
  assert.match(refused(good, '--value', 'playes'), /did you mean 'players'/);
  assert.match(refused(good, '--ahead', '9'), /no two samples 9 apart/);
  assert.match(refused('{"status":"error","error":"parse error"}'), /Prometheus refused the query: parse error/);
});
