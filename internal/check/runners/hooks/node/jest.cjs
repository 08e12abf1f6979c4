// Records Jest, by adding this file as a reporter to the configuration that Jest has read.
'use strict';

const record = require('./record.cjs');

let add;
let stopWatching;

module.exports = class Reporter {
  onRunStart() {
    stopWatching();
  }

  onRunComplete(_contexts, run) {
    for (const { testFilePath: file, testResults: tests, testExecError: error } of run.testResults) {
      for (const test of tests) {
        const ran = test.status === 'failed' || (test.status === 'passed' && !test.failing);
        add(ran ? test.status : 'skipped', file, test.ancestorTitles, test.title);
      }
      if (error && /must contain at least one test/.test(error.message)) {
        add('empty', file);
        add('found_none');
      } else if (error) {
        add(tests.length ? 'errored' : 'unloaded', file);
      }
    }
    // With --bail, files are left out.
    if (run.testResults.length < run.numTotalTestSuites || run.runExecError) add('errored');
    if (!run.wasInterrupted) add('finished');
  }
};

// Tools such as react-scripts start Jest as a library, so the script's name does not tell.
module.exports.install = () => {
  record.onRequire((loaded, request, parent) => {
    if (request !== 'jest-config' || !/@jest[\\/]core/.test(parent)) return loaded;
    return { ...loaded, __esModule: true, readConfigs: async (...args) => withReporter(args[0], await loaded.readConfigs(...args)) };
  });
};

function withReporter(flags, configs) {
  if (flags.listTests || flags.showConfig || flags.clearCache || flags.collectTests || add) return configs;
  const wanted = record.wantedFiles();
  add = record.start('jest');
  if (!add) return configs;
  stopWatching = record.watchOutput('No tests found', () => {
    add('found_none');
    add('finished');
  });
  const reporters = [...(configs.globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  const part = wanted && narrow(wanted, configs.globalConfig.testSequencer);
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters, ...part }) };
}

// Returns the settings that run only the wanted files. A project with a sequencer of its own may rely on an order.
function narrow(wanted, ownSequencer) {
  if (!/@jest[\\/]test-sequencer/.test(ownSequencer)) return {};
  add('partial');
  module.exports.part = { ownSequencer, isWanted: (file) => wanted.has(file) };
  return { testSequencer: require.resolve('./jest_sequencer.cjs'), passWithNoTests: true, collectCoverage: false };
}
