'use strict';
// The contents of Buffers are outside the heap, where DevTools' bars miss them. Here they have bars
// of their own, which turn from blue to grey once the buffers are released.
const { formatTimeline, startTracking } = require('heapline');

function recordBuffers() {
  const buffers = [];
  const tracker = startTracking({ stacks: false });
  for (let i = 1; i <= 50; i++) {
    buffers.push(new ArrayBuffer(1024 * 1024));
    if (i % 10 === 0) tracker.mark(`${i} buffers`);
  }
  const held = tracker.timeline();
  buffers.length = 0;
  tracker.mark('released');
  const released = tracker.timeline();
  tracker.discard();
  return { held, released };
}

if (require.main === module) {
  const { held, released } = recordBuffers();
  console.log(
    `While held:\n${formatTimeline(held)}\n\nOnce released:\n${formatTimeline(released)}`,
  );
}
module.exports = { recordBuffers };
