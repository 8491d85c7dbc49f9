'use strict';
// Programs as a row of looks would see them, for the rules and the course of `heapline diagnose`.
const { areAllSure, nextLookMs } = require('../../lib/diagnose/course.js');
const { decideOnLooks } = require('../../lib/verdict/look-verdict.js');
const { LOOKS, RUN } = require('../../lib/verdict/policy.js');
const { judgeTrends } = require('../../lib/verdict/trends.js');

const SAMPLING_INTERVAL = 65_536;
const BEFORE_SECONDS = 300;

function randomFrom(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

const holderNamed = (name) => ({
  root: { kind: 'variable', name },
  segments: [],
  container: 'Map',
});

// With what the heap would add to each trend.
function decide(looks, terms, { onlyGains = [], outside = [] } = {}) {
  const trends = judgeTrends(looks, terms).map((trend) => ({
    ...trend,
    onlyGains: onlyGains.includes(trend.holding.key),
    row: { holder: trend.holding.holder, script: '/app.js', path: [], stack: [], sharesWith: -1 },
  }));
  return decideOnLooks({ looks, trends, outside, heapRoomBytes: 2 ** 32 }, terms);
}

function lookAt(number, { at, work }, byName, rest) {
  const holdings = Object.entries(byName).map(([name, figures], track) => ({
    track,
    key: name,
    holder: holderNamed(name),
    storeBytes: 0,
    externalBytes: 0,
    entries: 0,
    within: null,
    bornBytesByAge: [],
    ...figures,
  }));
  const totalBytes = holdings.reduce((total, { bytes }) => total + bytes, 5e7);
  return { number, at, work, totalBytes, externalBytes: 0, holdings, ...rest };
}

// A holder is a function of the second, its traffic and a source of chance. It gives the `bytes` that
// are added in that second, and for how many seconds they `live`. The process is older than the watch.
function simulateDiagnosis(holders, { seed, seconds = 120, traffic = () => 1, ...code }) {
  const random = randomFrom(seed);
  const poisson = (mean) => {
    let count = 0;
    for (let left = mean + Math.log(random()); left > 0; left += Math.log(random())) count++;
    return count;
  };
  const cohorts = Object.fromEntries(Object.keys(holders).map((name) => [name, []]));
  const looks = [];
  let [second, work] = [-BEFORE_SECONDS, 0];
  for (let dueMs = 0; ;) {
    for (; second < dueMs / 1000; second++) {
      const load = traffic(second, random);
      work += load;
      for (const [name, holder] of Object.entries(holders))
        for (const { bytes, live = Infinity } of [holder(second, load, random)].flat()) {
          const samples = second < 0 ? 0 : poisson(bytes / SAMPLING_INTERVAL);
          cohorts[name].push({ bytes, samples, end: second + live, look: looks.length });
        }
    }
    const figures = Object.entries(cohorts).map(([name, all]) => {
      const alive = all.filter(({ end }) => end >= second);
      const bornBytesByAge = alive.map((one) => [
        looks.length - one.look,
        one.samples * SAMPLING_INTERVAL,
      ]);
      return [
        name,
        { bytes: alive.reduce((total, { bytes }) => total + bytes, 0), bornBytesByAge },
      ];
    });
    const sampling = { interval: SAMPLING_INTERVAL, looks: looks.length };
    looks.push(
      lookAt(looks.length, { at: second, work }, Object.fromEntries(figures), { sampling }),
    );
    const decision = decide(looks, { floorBytes: LOOKS.floor.bytes, minSpan: second / 2 }, code);
    dueMs = nextLookMs({ startMs: dueMs, tookMs: 1000, number: looks.length }, seconds * 1000);
    if (dueMs === undefined || areAllSure([decision], { seconds: second, allowedSeconds: seconds }))
      return { ...decision, second };
  }
}

// Each holder is a list of its megabytes, or of its figures, in each snapshot.
function simulateSeries(holders, { ats } = {}) {
  const { length } = Object.values(holders)[0];
  const looks = Array.from({ length }, (_, number) => {
    const figures = Object.entries(holders).map(([name, { [number]: one }]) => [
      name,
      typeof one === 'number' ? { bytes: one * 2 ** 20 } : one,
    ]);
    return lookAt(
      number,
      { at: ats?.[number] ?? number, work: number },
      Object.fromEntries(figures),
    );
  });
  const minSpan = looks.at(-1).at - looks[(length - 1) >> 1].at;
  return decide(looks, { floorBytes: LOOKS.floor.storedBytes, minSpan, areStored: true });
}

// A job's one holder, from its start. With `isRenewed`, no sample outlives a look.
function simulateJob(ats, megabytes, { ending = 'exit', isRenewed, isCutShort, ...ofLook } = {}) {
  const looks = ats.map((at, number) => {
    const bytes = megabytes[number] * 2 ** 20;
    const gains = megabytes.slice(1, number + 1).map((one, before) => one - megabytes[before]);
    const bornBytesByAge = isRenewed
      ? [[0, bytes]]
      : gains.map((gain, before) => [number - 1 - before, Math.max(0, gain) * 2 ** 20]);
    const sampling = { interval: 2 ** 19, looks: number };
    return lookAt(
      number,
      { at, work: at },
      { rows: { bytes, bornBytesByAge } },
      { sampling, ...ofLook },
    );
  });
  const minSpan = RUN.leastShareOfLife * ats.at(-1);
  return decide(looks, { floorBytes: RUN.floor.bytes, minSpan, ending, isCutShort });
}

module.exports = { holderNamed, simulateDiagnosis, simulateJob, simulateSeries };
