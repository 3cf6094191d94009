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

const told = (text, ...flags) => throng(['forecast', 'backtest', save(text), ...flags]).stderr;
const predicted = (text, ...flags) => throngJson(['forecast', 'predict', save(text), '--predictor', 'last', ...flags]);
const lines = (header, count, line) => [header, ...Array.from({ length: count }, (_, index) => line(index)).flat()].join('\n');

test('servers that report at different seconds are added up', () => {
  const minute = (index) => 1.7e9 + 40 + index * 60;
  const reports = (seconds, name = (server) => `s${server}`) => (index) => seconds.map((second, server) => `${minute(index) + second},${name(server)},50`);
  const files = {
    'close together': lines('time,server,players', 60, reports([0, 3, 7, 11])),
    'evenly apart': lines('time,server,players', 60, reports([0, 15, 30, 45])),
    'three at once': lines('time,server,players', 60, reports([0, 0, 0, 20])),
    'by number': lines('time,Server ID,players', 60, reports([0, 15, 30, 45], String)),
    'under another heading': lines('time,Rechner,players', 60, reports([5, 20, 35, 50])),
    'with no header': lines('', 60, reports([1, 2, 4, 9], String)).replace(/,(\d),/g, ',box$1,'),
    'with jitter and other columns': lines('time,server,cpu,players', 60, (index) => [0, 15, 30, 45].map(
      (second, server) => `${minute(index) + second + ((index * 7 + server * 3) % 9)},s${server},${(index * 13) % 97},50`,
    )),
    'with a report missed, and the last round cut short': lines('time,server,players', 60, reports([0, 15, 30, 45])).split('\n').filter((_, row) => row !== 99 && row < 239).join('\n'),
    'one server after another': lines('time,box,players', 4, (server) => Array.from({ length: 60 }, (_, index) => `${minute(index) + 9 * server},b${server},50`)),
  };
  for (const [name, text] of Object.entries(files)) {
    const { samples: count, step_seconds, mae } = backtest(text);
    assert.deepEqual([step_seconds, mae.last, predicted(text).forecast[0].players], [60, 0, 200], name);
    assert.ok(count === 60 || count === 61, name);
    assert.match(told(text), /added up 4 parts/, name);
  }
  const even = files['evenly apart'];
  assert.equal(predicted(even, '--step', '10m').forecast[0].players, 200);
  assert.equal(predicted(even, '--sum', 'none').forecast[0].players, 50);
  assert.equal(predicted(lines('time,n,players', 60, reports([0, 15, 30, 45], String)), '--sum', 'n').forecast[0].players, 200);
  const oneStops = lines('time,server,players', 60, (index) => reports(index < 30 ? [0, 3, 7, 11] : [0, 3, 7])(index));
  assert.equal(predicted(oneStops).forecast[0].players, 150);
});

test('a server that runs only at the peak is added too', () => {
  const minute = (index) => 1.7e9 + 40 + index * 60;
  const reports = (second) => (index) => [`${minute(index)},a,50`, ...(index >= 95 ? [`${minute(index) + second},b,40`] : [])];
  const values = (from, count) => Array.from({ length: 100 - from }, (_, index) => [minute(from + index), count]);
  const result = [{ metric: { pod: 'a' }, values: values(0, '50') }, { metric: { pod: 'b' }, values: values(95, '40') }];
  const files = {
    'at the same second': lines('time,server,players', 100, reports(0)),
    'at another second': lines('time,server,players', 100, reports(10)),
    Prometheus: JSON.stringify({ data: { resultType: 'matrix', result } }),
  };
  for (const [name, text] of Object.entries(files)) assert.equal(predicted(text).forecast[0].players, 90, name);
});

test('positions that are sampled more slowly than the step give the step', () => {
  const walk = (step) => [1, 2, 3].map((id) => `${100 + 10 * step + 3 * id - 6},${id},${(step * id) % 7},${id}`);
  const result = throngJson(['forecast', 'spatial', save(lines('time,id,x,y', 12, walk)), '--columns', '1', '--rows', '1', '--overlap', '0']);
  assert.deepEqual([result.step_seconds, result.samples, result.mae.last], [10, 12, 0]);
});

test('no forecast is scored across steps that a table of movements lacks', () => {
  // Each session is an hour after the last, and has another crowd, which stands still.
  const session = (step) => Math.floor(step / 10);
  const stand = (step) => Array.from({ length: 1 + 5 * (session(step) % 2) }, (_, id) => `${3600 * session(step) + 2 * step},${id},${id},0`);
  const { stdout, stderr } = throng(['forecast', 'spatial', save(lines('time,id,x,y', 100, stand)), '--columns', '1', '--rows', '1', '--json']);
  assert.match(stderr, /has 9 gaps/);
  assert.equal(JSON.parse(stdout).mae.last, 0);
});

test('a model that cannot be read is not taken for a table', () => {
  const { stderr } = throng(['forecast', 'predict', save('THRGFCST\x09\0\0\0 and the rest', 'later.model')]);
  assert.match(stderr, /later.model: this forecast model has version 9.*upgrade Throng/);
});

test('a column that only describes one series adds nothing up', () => {
  const files = [
    lines('time,weekday,players', 70, (day) => `${1.7e9 + day * 86400},${'MTWUFSZ'[day % 7]}day,50`),
    lines('time,hour,players', 96, (hour) => `${1.7e9 + hour * 3600},${hour % 24},50`),
    lines('time,servers,players', 96, (index) => `${1.7e9 + index * 60},${(index * index * index) % 11 % 4},50`),
    lines('time,server,players', 96, (index) => `${1.7e9 + index * 60},${index < 50 ? 'old' : 'new'},50`),
  ];
  for (const text of files) assert.deepEqual([backtest(text).merged_rows, predicted(text).forecast[0].players], [0, 50], text);
});

test('months are steps of their own, however they are written', () => {
  const month = (index) => new Date(Date.UTC(2019, index));
  const forms = [
    (time) => iso(time).slice(0, 10), (time) => iso(time).slice(0, 7), (time) => iso(new Date(time - 7200e3)),
    local('en-US', { month: 'long', year: 'numeric' }), local('en-US', { month: '2-digit', year: 'numeric' }),
    (time) => local('en-US', { month: 'short', year: '2-digit' })(time).replace(' ', '-'),
  ];
  for (const spell of forms) {
    const text = lines('Players in May 2023\nPlayers,Month,Peak', 60, (index) => `${1000 + 10 * index},${spell(month(index))},2`);
    const { samples: count, gaps, merged_rows, from, to, mae } = backtest(text);
    assert.deepEqual([count, gaps, merged_rows, from, to, mae.last], [60, 0, 0, '2019-01-01T00:00:00Z', '2023-12-01T00:00:00Z', 10], text);
    assert.equal(predicted(text).forecast[2].time, '2024-03-01T00:00:00Z');
  }
  assert.equal(backtest(lines('date,players', 40, (index) => `${iso(month(3 * index))},5`)).samples, 40);
  assert.equal(backtest(lines('date,players', 99, (index) => `${1.5e9 + index * 30 * 86400},5`)).step_seconds, 30 * 86400);
});

test('a time that cannot be read takes the blame, whichever column it is in', () => {
  assert.match(refused('Monat,Players\nMai 2023,5\nJuni 2023,6\n'), /:2: 'Mai 2023' is not a time/);
  assert.match(refused('Players,Quartal,Peak\n5,Q1 2023,9\n6,Q2 2023,9\n'), /:2: 'Q1 2023' is not a time/);
  assert.match(refused('id,When,Players\n1,Q1 2023,9\n2,Q2 2023,9\n'), /:2: 'Q1 2023' is not a time/);
});

test('merged rows are always told', () => {
  assert.match(told(spellings['jitter and repeats']), /merged 6 rows into others of the same step/);
  assert.match(told(longForm, '--by', 'mode', '--step', '2h'), /duel: .*merged 2 rows.*\n.*race: .*merged 2 rows/);
  assert.equal(backtest(longForm).merged_rows, 6);
});
