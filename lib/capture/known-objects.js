'use strict';
// Objects whose contents are known. The walker learns from them what V8 does not publish about its
// layout, and checks its own reading against them. src/walker/handover.h has their order.

/**
 * The two functions in the list must never be called. The walker reads their entry points, and that
 * of a function which waits to be optimized leads elsewhere.
 *
 * Attaching sends this function's text to another process, so it must use nothing from outside.
 * @returns {unknown[] | undefined} Nothing in a sandbox that has removed weak references.
 */
function makeKnownObjects() {
  if (typeof WeakRef !== 'function' || typeof FinalizationRegistry !== 'function') return undefined;
  // With a new class for each call, the walker's checks can fail once this function is optimized.
  const kept = /** @type {{ Known?: any }} */ (makeKnownObjects);
  kept.Known ??= class KnownToHeapline {
    /** @param {object} first */
    constructor(first) {
      this.first = first;
    }
  };
  const marker = {};
  const token = {};
  // With this many more, the last property no longer fits into the object itself.
  const fillers = Array.from({ length: 12 }, (_, at) => [`filler${at}`, null]);
  const instance = new kept.Known(marker);
  for (const [key, value] of [...fillers, ['last', marker]])
    Object.defineProperty(instance, String(key), { value });
  const registry = new FinalizationRegistry(() => {});
  registry.register(marker, undefined, token);
  return [
    marker,
    instance,
    Object.assign(Object.create(null), { marker }),
    function seesMarker() {
      return marker;
    },
    new Map([[1, marker]]),
    new WeakMap([[marker, {}]]),
    new WeakRef(marker),
    registry,
    token,
    () => token,
    Symbol.toStringTag,
    'constructor',
    'name',
    'known: € 𝄞',
    new ArrayBuffer(123),
  ];
}

module.exports = { makeKnownObjects };
