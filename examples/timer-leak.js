'use strict';
// The plainest leak: a timer that keeps all it makes. Every bar stays blue.
const { formatTimeline, startTracking } = require('heapline');

async function recordTimerLeak(pushes = 5) {
  const kept = [];
  const tracker = startTracking();
  await new Promise((resolve) => {
    const timer = setInterval(function hoard() {
      kept.push(new Array(100000).fill('data'));
      tracker.mark(`push ${kept.length}`);
      if (kept.length === pushes) resolve(clearInterval(timer));
    }, 500);
  });
  return { recording: await tracker.stop(), kept };
}

async function main() {
  const { recording } = await recordTimerLeak();
  console.log(formatTimeline(recording.timeline(), { maxRows: 6 }));
  const [top] = await recording.allocations();
  console.log(`\n${top.functionName} made ${top.liveBytes} bytes that are still alive.`);
}

if (require.main === module) main();
module.exports = { recordTimerLeak };
