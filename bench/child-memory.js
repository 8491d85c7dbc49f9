'use strict';
// What a process's snapshot child costs: the pages that it shares with nobody, and its page tables.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

function read(file) {
  try {
    return fs.readFileSync(file, 'latin1');
  } catch {
    return ''; // It has ended.
  }
}

const bytesIn = (text, key) => 1024 * (new RegExp(`${key}:\\s+(\\d+)`).exec(text)?.[1] ?? 0);

async function sampleUntil(until, everyMs, sample) {
  let isOver = false;
  const ending = until.finally(() => (isOver = true));
  for (; !isOver; await sleep(everyMs)) sample();
  await ending;
}

// Samples until `until` has settled.
async function peakOfChild(pid, until, everyMs = 10) {
  let peak = { extraBytes: 0, pageTableBytes: 0 };
  await sampleUntil(until, everyMs, () => {
    const children = fs
      .readdirSync(`/proc/${pid}/task`)
      .map((task) => read(`/proc/${pid}/task/${task}/children`));
    for (const child of children.join('').split(' ').filter(Boolean)) {
      const status = read(`/proc/${child}/status`);
      if (!status.includes('heapline-child')) continue;
      const pageTableBytes = bytesIn(status, 'VmPTE');
      const extraBytes =
        pageTableBytes + bytesIn(read(`/proc/${child}/smaps_rollup`), 'Private_Dirty');
      if (extraBytes > peak.extraBytes) peak = { extraBytes, pageTableBytes };
    }
  });
  return peak;
}

// Of a process that ends when `until` settles, without Node's executable, which processes share.
async function peakOfProcess(pid, until, everyMs = 20) {
  let peak = 0;
  await sampleUntil(until, everyMs, () => {
    peak = Math.max(peak, bytesIn(read(`/proc/${pid}/status`), 'RssAnon'));
  });
  return peak;
}

// `peakOfChild` for this process, from another, since sampling would make garbage and so collections.
async function peakOfOwnChild(capture) {
  const sampler = fork(__filename, { execArgv: [] });
  await once(sampler, 'message');
  await capture();
  sampler.send('stop');
  const [peak] = await once(sampler, 'message');
  sampler.disconnect();
  return peak;
}

if (require.main === module) {
  peakOfChild(process.ppid, once(process, 'message')).then((peak) => process.send(peak));
  process.send('ready');
}
module.exports = { peakOfChild, peakOfOwnChild, peakOfProcess };
