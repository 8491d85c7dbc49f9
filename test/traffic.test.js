'use strict';
// The rules about a server's traffic, without a server.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const fc = require('fast-check');
const { markLateHangUps } = require('../lib/server/late-hang-ups.js');
const { narrow } = require('../lib/server/narrowing.js');
const { missOf } = require('../lib/server/outcomes.js');
const { Tally } = require('../lib/server/tally.js');
const { readRoutes } = require('../lib/server/url-file.js');
const { coded } = require('./support/assert.js');
const { scratch } = require('./support/process.js');

describe('a route is missed', () => {
  const missAfter = (...batches) => {
    const tally = new Tally();
    for (const [outcome, times] of batches)
      tally.add({ method: 'GET', url: '/' }, [{ outcome, miss: missOf(outcome), times }]);
    return tally.parts[0].miss;
  };

  test('if most answers are errors or redirects', () => {
    assert.equal(missAfter(['429', 900], ['200', 100]), 'errors');
    assert.equal(missAfter(['302', 900], ['200', 100]), 'redirects');
    assert.equal(missAfter(['ECONNRESET', 100], ['200', 900]), undefined);
    assert.equal(missAfter(['304', 900], ['101', 100]), undefined);
  });

  test('if a rate limit sets in late', () => {
    assert.equal(missAfter(['200', 5000], ['429', 400]), 'errors');
    assert.equal(missAfter(['200', 5000], ['429', 40]), undefined);
  });

  test('by what the user expects', () => {
    const misses = (expected) =>
      ['200', '404', '503', 'EPIPE'].map((one) => Boolean(missOf(one, expected)));
    assert.deepEqual(misses(['5xx', '404']), [true, false, false, true]);
    assert.deepEqual(misses(['any']), [false, false, false, false]);
  });

  test("but not by the one redirect among a scenario's steps", () => {
    const tally = new Tally();
    for (const [line, outcome] of ['200', '200', '302'].entries())
      tally.add({ line: `visit.js:${line}` }, [{ outcome, miss: missOf(outcome), times: 500 }]);
    assert.deepEqual(
      tally.parts.filter(({ miss }) => miss),
      [],
    );
  });
});

describe('a leak before the first byte is put down to late hang-ups', () => {
  const hunt = (abort, endedInAnswer, bytesPerRun, { holder = 'downloads', url = '/' } = {}) => ({
    leaks: [{ holder, bytesPerRun }],
    traffic: { parts: [{ method: 'GET', url, abort }], received: 1000, endedInAnswer },
  });
  const isLate = (...early) =>
    markLateHangUps([hunt('beforeAnswer', ...early), hunt('midAnswer', 900, 900)]).map(
      ({ traffic }) => Boolean(traffic.isLate),
    );

  test('if they explain it', () => {
    for (const late of [10, 100, 1000]) assert.deepEqual(isLate(late, late), [true, false]);
  });

  test('but not if they are too few, or the holder or the route is another', () => {
    for (const early of [
      [0, 50],
      [100, 1000],
      [900, 900, { holder: 'queries' }],
      [900, 900, { url: '/other' }],
    ])
      assert.deepEqual(isLate(...early), [false, false]);
  });
});

describe('narrowing', () => {
  async function narrowed(routes) {
    let hunts = 0;
    const reports = await narrow(routes, async (some) => {
      hunts++;
      const bytesPerRun = some.reduce((all, { leak }) => all + leak, 0) / some.length;
      return {
        report: { verdict: bytesPerRun > 0 ? 'leak' : 'clean', bytesPerRun, routes: some },
        rates: some.length > 1 && new Map(some.map((route) => [route, route.leak + route.noise])),
      };
    });
    return { reports, hunts };
  }
  const clean = (count) => Array.from({ length: count }, () => ({ leak: 0, noise: 0 }));

  test('takes one hunt for clean routes, three for one leak, and two for a shared one', async () => {
    assert.equal((await narrowed(clean(20))).hunts, 1);
    assert.equal((await narrowed([...clean(19), { leak: 500, noise: 0 }])).hunts, 3);
    assert.equal((await narrowed(clean(20).map(() => ({ leak: 500, noise: 0 })))).hunts, 2);
  });

  test('reports on each route once, whatever the noise, and clears no leaking one', () => {
    const route = fc.record({
      leak: fc.oneof(
        { arbitrary: fc.constant(0), weight: 5 },
        fc.integer({ min: 50, max: 50_000 }),
      ),
      noise: fc.integer({ min: -2000, max: 2000 }),
    });
    const property = fc.asyncProperty(
      fc.array(route, { maxLength: 40, size: 'max' }),
      async (routes) => {
        const { reports } = await narrowed(routes);
        const positions = reports.flatMap((one) => one.routes.map((each) => routes.indexOf(each)));
        assert.deepEqual(
          positions.sort((a, b) => a - b),
          [...routes.keys()],
        );
        for (const one of reports)
          assert.equal(
            one.verdict === 'leak',
            one.routes.some(({ leak }) => leak > 0),
          );
      },
    );
    return fc.assert(property, { seed: 16, numRuns: 500 });
  });
});

describe('a file of routes', () => {
  const BASE = 'http://localhost:3000';
  function read(content, base = BASE) {
    const file = path.join(scratch(), 'urls.txt');
    fs.writeFileSync(file, content);
    return readRoutes(file, { base, method: 'GET' }).map(({ method, url }) => `${method} ${url}`);
  }
  const TEXT = `# The shop\n/café/{{i}}\n\npost\t/orders  # With a body\n${BASE}/cart \n/café/{{i}}\n`;

  for (const [form, content] of Object.entries({
    plain: TEXT,
    'with CRLF and a BOM': `\ufeff${TEXT.replaceAll('\n', '\r\n')}`,
    "as PowerShell's UTF-16": Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
  }))
    test(`reads ${form}`, () =>
      assert.deepEqual(read(content), [
        `GET ${BASE}/café/{{i}}`,
        `POST ${BASE}/orders`,
        `GET ${BASE}/cart`,
      ]));

  test('names the line that is wrong', () => {
    assert.throws(
      () => read('/a\norders'),
      coded('INVALID_OPTION', /urls\.txt:2: "orders" is no URL/),
    );
    assert.throws(
      () => read('/a\nhttp://localhost:1/b'),
      coded('INVALID_OPTION', /:2: .* is not on/),
    );
    assert.throws(() => read('/a', null), coded('INVALID_OPTION', /:1: .*--url/));
    assert.throws(() => read('# Nothing yet\n'), coded('EMPTY_FILE'));
  });
});
