'use strict';
// Whether some files share their objects' ids, told without having two of them open.
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { insideOf } = require('./questions.js');

class IdCheck {
  /** @type {Map<string, import('../native/binding').Handle<'ids'>>} */
  #summaries = new Map();

  /**
   * @param {string} file
   * @param {import('../types').Heap} heap
   * @param {import('../types').JobOptions} job
   */
  async add(file, heap, job) {
    const { handle } = insideOf(heap);
    this.#summaries.set(
      file,
      await runJob(job, (progress) => native.summarizeIds(progress, handle)),
    );
  }

  /** @param {string[]} files Each has been added. */
  areShared(files) {
    const summaries = files.flatMap((file) => this.#summaries.get(file) ?? []);
    return summaries.slice(1).every((later, at) => native.areIdsShared(summaries[at], later));
  }
}

module.exports = { IdCheck };
