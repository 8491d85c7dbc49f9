'use strict';
// A server that knows nothing of heapline. It has sessions that stay as they are, a cache of pages
// that turns over, and a leak of 300 KB a second. It tells its parent how it has fared.
const http = require('node:http');
const { createShop } = require('../examples/react-ssr/shop.js');
const { makeSessions } = require('./reference-heap.js');

const [sessionCount, pageCount] = process.argv.slice(2).map(Number);
const ORDER_BYTES = 1024;
const ORDERS_PER_MS = 0.3;

const sessions = makeSessions(sessionCount);
const pageCache = new Map();
const recentOrders = new Map();
const shop = createShop({ fixed: true });
const textOf = (id, length) => Buffer.alloc(length, `${id} `).toString('latin1');

let pages = 0;
function cachePage() {
  pageCache.set(pages, { html: textOf(pages, 1500 + (pages % 1000)) });
  pageCache.delete(pages++ - pageCount);
}
while (pages < pageCount) cachePage();

function placeOrder(session) {
  const id = recentOrders.size;
  recentOrders.set(id, { user: session.user, note: textOf(id, ORDER_BYTES - 80) }); // The leak.
}

const startMs = performance.now();
let requests = 0;
const server = http.createServer((request, response) => {
  const session = sessions.get(`session-${Math.floor(Math.random() * sessionCount)}`);
  if (++requests % 10 === 0) cachePage();
  // By the clock, so that the rate does not depend on the machine.
  if (recentOrders.size < ORDERS_PER_MS * (performance.now() - startMs)) placeOrder(session);
  request.url = `/product/${requests}`;
  shop.emit('request', request, response);
});

let [lastMs, stallMs] = [startMs, 0];
setInterval(() => {
  stallMs = Math.max(stallMs, performance.now() - lastMs);
  lastMs = performance.now();
}, 1);

process.on('message', () => {
  process.send({ requests, stallMs, atMs: performance.now() });
  stallMs = 0;
});
process.on('disconnect', () => process.exit());
globalThis.gc();
server.listen(0, '127.0.0.1', () =>
  process.send({ port: server.address().port, heapBytes: process.memoryUsage().heapUsed }),
);
