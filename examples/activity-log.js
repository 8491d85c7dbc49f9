'use strict';
// An activity log that never forgets, and the same log bounded at 500 entries.
const { startTracking } = require('heapline');

function normaliseEvent(raw) {
  return {
    id: raw.id,
    kind: raw.type.toLowerCase(),
    tags: [raw.type, raw.page],
    summary: [raw.type, 'on', raw.page].join(' '),
  };
}

function createActivityLog(maxEntries) {
  return {
    entries: [],
    record(raw) {
      this.entries.push(normaliseEvent(raw));
      if (this.entries.length > maxEntries) this.entries.shift();
    },
  };
}

async function recordActivity(maxEntries, events = 5000) {
  const activityLog = createActivityLog(maxEntries);
  const tracker = startTracking();
  for (let id = 0; id < events; id++) activityLog.record({ id, type: 'CLICK', page: '/basket' });
  const recording = await tracker.stop();
  return { allocations: await recording.allocations(), activityLog };
}

async function main() {
  for (const maxEntries of [Infinity, 500]) {
    const { allocations, activityLog } = await recordActivity(maxEntries);
    const [{ functionName, liveBytes, file, line }] = allocations;
    console.log(
      `${activityLog.entries.length} entries: ${functionName} (${file}:${line}) keeps ${liveBytes} bytes`,
    );
  }
}

if (require.main === module) main();
module.exports = { recordActivity };
