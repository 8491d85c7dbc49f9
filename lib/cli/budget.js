'use strict';
const { EXIT, act, parse, withSourceMaps } = require('./command.js');
const { openProfile } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('budget')
    .description('fail if allocation has grown beyond a baseline')
    .argument('<profile...>', 'a .heapprofile; of several recordings, the median counts')
    .requiredOption('--baseline <file>', 'a JSON file; written if it is missing, unless CI is set')
    .option('--update', 'write the baseline anew')
    .option('--max-growth <percent>', 'how much the total may grow', parse.percent, 25)
    .option(
      '--fixed <function>',
      'a function that must stay out of the top; may be repeated',
      parse.list,
    )
    .option('--fixed-rank <count>', 'how many functions the top is', parse.count, 3)
    .option('--noise <percent>', 'changes up to this are reported as noise', parse.percent, 15)
    .option('--markdown', 'print Markdown, for a comment on a pull request');
  act(withSourceMaps(command), async ([files], flags, context) => {
    const profiles = [];
    for (const file of files) profiles.push(await openProfile(file, context));
    const data = await require('../budget/check.js').checkBudget(profiles, {
      baseline: flags.baseline,
      update: flags.update,
      maxGrowthPercent: flags.maxGrowth,
      fixed: flags.fixed,
      fixedRank: flags.fixedRank,
      noisePercent: flags.noise,
    });
    const format = flags.markdown ? 'markdown' : 'text';
    return {
      data,
      status: data.status === 'exceeded' ? EXIT.found : EXIT.fine,
      text: () => require('../text/budget-text.js').formatBudget(data, { format }),
    };
  });
}

module.exports = { addTo };
