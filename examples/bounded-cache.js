'use strict';
// A bounded cache is no leak: only its latest entries are blue, however long it runs.
const { formatTimeline, startTracking } = require('heapline');

async function recordCache() {
  const cache = new Map();
  const tracker = startTracking({ stacks: false });
  for (let action = 1; action <= 10; action++) {
    cache.set(action, new Array(50000).fill(action));
    if (cache.size > 5) cache.delete(cache.keys().next().value);
    tracker.mark(`action ${action}`);
  }
  return { recording: await tracker.stop(), cache };
}

if (require.main === module)
  recordCache().then(({ recording }) => console.log(formatTimeline(recording.timeline())));
module.exports = { recordCache };
