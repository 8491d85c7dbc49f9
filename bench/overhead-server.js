'use strict';
// The React shop, without its leak. Its parent turns a way of watching on and off.
const heapline = require('heapline');
const { createShop } = require('../examples/react-ssr/shop.js');
const { makeSessions } = require('./reference-heap.js');

const MODES = {
  plain: () => () => {},
  armed: () => heapline.arm({ onOom: true }).disarm,
  watched: () => watchWith({}),
  'watched, inlining off': () => watchWith({ inlining: false }),
};

const pausesMs = [];
function watchWith(options) {
  // Ten times as often as by default, to have readings to time.
  const watcher = heapline.watch({ intervalMs: 1000, ...options });
  watcher.on('reading', ({ pauseMs }) => pausesMs.push(pauseMs));
  return () => watcher.stop();
}

let stop = MODES[process.argv[2]]();
process.on('message', (message) => {
  if (message === 'grow') globalThis.sessions = makeSessions(800_000);
  if (Object.hasOwn(MODES, message)) {
    stop();
    stop = MODES[message]();
  }
  process.send({ pausesMs: pausesMs.splice(0) });
});
process.on('disconnect', () => process.exit());
const server = createShop({ fixed: true }).listen(0, '127.0.0.1', () =>
  process.send({ port: server.address().port }),
);
