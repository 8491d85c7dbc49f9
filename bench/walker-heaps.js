'use strict';
// Heaps of about 120 MB in shapes that could each make a walk slow or large, and one of 1 GB.
const vm = require('node:vm');
const { makeSessions } = require('./reference-heap.js');

class Item {
  constructor(id, next) {
    this.id = id;
    this.next = next;
  }
}

const times = (length, make) => Array.from({ length }, (_, at) => make(at));

module.exports = {
  reference: () => makeSessions(200_000),
  '1 GB': () => makeSessions(1_750_000),
  'one list'() {
    let head = null;
    for (let id = 0; id < 3_000_000; id++) head = new Item(id, head);
    return head;
  },
  'one array': () => times(2_500_000, (id) => new Item(id, null)),
  // 100,000 small ones, and a large one whose values are the next key.
  WeakMaps() {
    const keys = times(400_000, (id) => new Item(id, null));
    const small = times(
      100_000,
      (at) => new WeakMap(keys.slice(4 * at, 4 * at + 4).map((key) => [key, new Item(at, null)])),
    );
    const links = new WeakMap();
    for (let id = 0, key = keys; id < 600_000; id++) links.set(key, (key = new Item(id, null)));
    return { keys, small, links };
  },
  'vm contexts': () =>
    times(800, (id) => vm.runInNewContext(`const rows = [{ id: ${id} }]; () => rows`)),
};
