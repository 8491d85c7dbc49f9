'use strict';
// `npm start`: finds the leak in the shop, over real requests.
//   node examples/react-ssr/demo.js [folder for the files]
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const {
  findLeaks,
  formatReport,
  formatTimeline,
  startSampling,
  startTracking,
  writeReport,
} = require('heapline');
const { createShop } = require('./shop.js');

const short = (file) => path.relative(process.cwd(), file);

async function recordTimeline(visit, file) {
  const tracker = startTracking({ intervalMs: 60_000, file });
  for (let request = 1; request <= 160; request++) {
    await visit(request);
    if (request % 20 === 0) tracker.mark(`${request} requests`);
  }
  return tracker.stop();
}

async function main(folder = path.join(__dirname, '../../out')) {
  fs.mkdirSync(folder, { recursive: true });
  const server = createShop().listen(0, '127.0.0.1');
  // The client shares this thread, so it would notice too late that an idle connection had closed.
  server.keepAliveTimeout = 0;
  await once(server, 'listening');
  const { port } = server.address();
  const agent = new http.Agent({ keepAlive: true });
  const visit = (id) =>
    new Promise((resolve, reject) => {
      http
        .get({ host: '127.0.0.1', port, path: `/product/${id}`, agent }, (response) =>
          response.resume().on('end', resolve),
        )
        .on('error', reject);
    });
  console.log(`A React server is rendering http://127.0.0.1:${port}/product/:id\n`);

  const report = await findLeaks(visit);
  const sampler = startSampling({ interval: 4096, file: path.join(folder, 'shop.heapprofile') });
  for (let request = 0; request < 300; request++) await visit(request);
  const profile = await sampler.stop();
  const recording = await recordTimeline(visit, path.join(folder, 'shop.heaptimeline'));

  console.log(`${formatReport(report)}\n\n${formatTimeline(recording.timeline())}`);
  console.log(
    `\nEach request keeps ${Math.round(report.bytesPerRun)} bytes. The objects that survive come from:`,
  );
  for (const { liveBytes, functionName, file, line } of await recording.allocations({ limit: 3 })) {
    console.log(
      `${String(liveBytes).padStart(10)} bytes  ${functionName}  ${file.startsWith('node:') ? file : short(file)}:${line}`,
    );
  }
  console.log(`\nFor DevTools' Memory panel: ${short(recording.file)} and ${short(profile.file)}`);
  const page = await writeReport(report, path.join(folder, 'shop.html'));
  console.log(`For a browser: ${short(page.file)}`);
  agent.destroy();
  server.close();
}

main(process.argv[2]);
