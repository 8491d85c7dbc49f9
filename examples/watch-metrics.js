'use strict';
// The watcher's events as Prometheus metrics: curl 127.0.0.1:9464/metrics
const { subscribe } = require('node:diagnostics_channel');
const http = require('node:http');
const { formatWatchedLeak, watch } = require('heapline');

const gauges = new Map();
subscribe('heapline:reading', ({ memory }) => {
  for (const part of ['heapBytes', 'bufferBytes', 'nativeBytes', 'mallocFreeBytes'])
    gauges.set(`heapline_memory_bytes{part="${part}"}`, memory[part] ?? NaN);
});
subscribe('heapline:leak', (leak) => {
  gauges.set(`heapline_leak_bytes_per_hour{part="${leak.part}"}`, leak.bytesPerHour);
  console.error(formatWatchedLeak(leak));
});
watch({ intervalMs: 1000 }); // Or start the program with HEAPLINE_WATCH=1 and heapline/register.

const server = http
  .createServer((_, response) =>
    response.end([...gauges].map((row) => `${row.join(' ')}\n`).join('')),
  )
  .listen(process.env.PORT ?? 9464, '127.0.0.1', () =>
    console.log(`On port ${server.address().port}`),
  );
