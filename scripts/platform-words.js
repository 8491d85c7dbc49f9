'use strict';
// Writes the names in Node's library and of V8's built-ins as a header, for src/capture/snapshots/known_code.h.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');
const { cache } = require('./run.js');

const WORD = /^[\w$][\w$ .:-]*$/;
/** MSVC limits the length of a string literal. */
const WORDS_PER_LITERAL = 200;
/** Classes that V8 and Node make in C++, or that no property leads to. */
const NATIVE_CLASSES = [
  'Arguments',
  'BindingData',
  'CallSite',
  'Module',
  'Async-from-Sync Iterator',
  'RegExp String Iterator',
  ...['Array', 'Map', 'Set', 'String'].map((kind) => `${kind} Iterator`),
];

/** The properties and the classes of V8's built-ins, and of what Node adds to them. */
function builtInNames() {
  const names = [];
  const generators = '[function* () {}, async function* () {}, async () => {}]';
  const seen = new Set([globalThis, process, vm.runInThisContext(generators)]);
  for (const object of seen) {
    if (object === process.env || object === process.mainModule) continue;
    const descriptors = Object.getOwnPropertyDescriptors(object);
    const values = Reflect.ownKeys(descriptors).map((key) => Reflect.get(descriptors, key).value);
    names.push(
      ...Reflect.ownKeys(descriptors).map((key) =>
        typeof key === 'symbol' ? key.description : key,
      ),
      descriptors.name?.value,
      Reflect.get(descriptors, Symbol.toStringTag)?.value,
    );
    for (const value of [Object.getPrototypeOf(object), ...values])
      if (Object(value) === value && !Array.isArray(value)) seen.add(value);
  }
  return names.filter((name) => typeof name === 'string' && !/^\d/.test(name));
}

/** The identifiers and the quoted names. Comments are left out: their prose is no code. */
function libraryWords() {
  // Node has no other way to read its own library.
  const scripts = Object.values(/** @type {any} */ (process).binding('natives'));
  return scripts.flatMap(
    (script) =>
      String(script)
        .replace(/^\s*(\/\/|\/?\*).*/gm, '')
        .match(
          /(?<=')[A-Za-z][\w.:-]{0,39}(?=')|(?<=Symbol\(')[^']+|(?<![\w$])[A-Za-z_$][\w$]*/g,
        ) ?? [],
  );
}

/** @returns {string} The folder that has platform_words.h for the running Node. */
function platformWordsFolder() {
  const folder = path.join(cache, `words-${process.versions.modules}`);
  const all = [...builtInNames(), ...libraryWords(), ...NATIVE_CLASSES, ...'0123456789'];
  const words = [...new Set(all)].filter((word) => WORD.test(word) && word.length <= 60).sort();
  const literals = [];
  while (words.length > 0) literals.push(`"${words.splice(0, WORDS_PER_LITERAL).join('|')}|",`);
  const text = `// Written by scripts/platform-words.js.\nconstexpr const char* kPlatformWords[] = {\n${literals.join('\n')}\n};\n`;
  const file = path.join(folder, 'platform_words.h');
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) return folder;
  // A lint can be reading it while a build writes it.
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, text);
  fs.renameSync(`${file}.${process.pid}`, file);
  return folder;
}

module.exports = { platformWordsFolder };
