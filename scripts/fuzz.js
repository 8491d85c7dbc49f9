'use strict';
// Fuzzes the readers and the analyses with libFuzzer under ASan and UBSan. Needs Clang.
//   node scripts/fuzz.js [seconds]
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { cache, main, root, run, runQuietly } = require('./run.js');

main(() => {
  const folder = path.join(cache, 'fuzz');
  const corpus = path.join(folder, 'corpus');
  runQuietly('cmake', [
    '-S',
    root,
    '-B',
    folder,
    '-DHEAPLINE_FUZZ=ON',
    '-DCMAKE_CXX_COMPILER=clang++',
  ]);
  runQuietly('cmake', ['--build', folder, '--parallel', String(os.availableParallelism())]);
  fs.cpSync(path.join(root, 'test/fuzz'), corpus, {
    recursive: true,
    filter: (file) => !file.endsWith('.cpp'),
  });
  const limits = [
    `-max_total_time=${process.argv[2] ?? 60}`,
    '-max_len=4096',
    '-timeout=5',
    '-malloc_limit_mb=256',
  ];
  run(path.join(folder, 'fuzz_heap_file'), [...limits, corpus], { cwd: folder });
});
