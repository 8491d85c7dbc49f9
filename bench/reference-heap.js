'use strict';
// Writes the reference file: a Map of 200,000 sessions. Run it with Node 24.
//   node bench/reference-heap.js FILE
class Session {
  constructor(id) {
    this.id = id;
    this.token = `token-${id.toString(36)}-${(id * 7919).toString(16)}`;
    this.user = { name: `user ${id}`, roles: ['reader', id % 7 ? 'buyer' : 'admin'] };
    this.cart = [{ sku: `sku-${id % 5000}`, quantity: 1 + (id % 3) }];
    this.touch = () => id;
  }
}

function makeSessions(count) {
  const sessions = new Map();
  for (let id = 0; id < count; id++) sessions.set(`session-${id}`, new Session(id));
  return sessions;
}

if (require.main === module) {
  globalThis.sessions = makeSessions(200_000);
  require('node:v8').writeHeapSnapshot(process.argv[2]);
}
module.exports = { Session, makeSessions };
