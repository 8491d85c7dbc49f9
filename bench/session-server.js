'use strict';
// A server with a large heap of sessions. Its routes differ in how much of the heap they write to,
// and so in how much the kernel has to copy while a forked child reads it.
//   node bench/session-server.js SESSIONS PORT
const http = require('node:http');
const { createShop } = require('../examples/react-ssr/shop.js');
const { Session, makeSessions } = require('./reference-heap.js');

function createSessionServer(count) {
  globalThis.sessions = makeSessions(count);
  const shop = createShop({ fixed: true });
  let serial = 0;
  const anyId = () => Math.floor(Math.random() * count);
  const routes = {
    '/read': (request, response) =>
      response.end(String(globalThis.sessions.get(`session-${anyId()}`).id)),
    // It renders a page with React, and keeps a new session for one request in ten.
    '/render'(request, response) {
      if (++serial % 10 === 0) globalThis.sessions.set(`new-${serial}`, new Session(serial));
      request.url = `/product/${serial}`;
      shop.emit('request', request, response);
    },
    // The worst case: it writes all over the old generation.
    '/rewrite'(request, response) {
      const id = anyId();
      globalThis.sessions.get(`session-${id}`).user = { name: `user ${id}`, roles: ['reader'] };
      response.end('done');
    },
  };
  return http.createServer((request, response) => routes[request.url](request, response));
}

if (require.main === module) {
  createSessionServer(Number(process.argv[2])).listen(process.argv[3], '127.0.0.1', () =>
    console.log(`listening, with a heap of ${process.memoryUsage().heapUsed} bytes`),
  );
}
module.exports = { createSessionServer };
