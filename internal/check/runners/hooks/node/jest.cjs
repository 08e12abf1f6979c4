// Records Jest, by adding this file as a reporter to the configuration that Jest has read.
'use strict';

const Module = require('module');
const record = require('./record.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };
let add;
let stopWatching;

module.exports = class Reporter {
  onRunStart() {
    stopWatching();
  }

  onRunComplete(_contexts, run) {
    for (const { testFilePath: file, testResults: tests, testExecError: error } of run.testResults) {
      for (const test of tests) {
        add(test.failing && test.status === 'passed' ? 'skipped' : OUTCOMES[test.status] || 'skipped', file, test.ancestorTitles, test.title);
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
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const loaded = load.call(this, request, parent, ...rest);
    if (request !== 'jest-config' || !/@jest[\\/]core/.test(parent?.filename)) return loaded;
    return { ...loaded, __esModule: true, readConfigs: async (...args) => withReporter(args[0], await loaded.readConfigs(...args)) };
  };
};

function withReporter(flags, configs) {
  if (flags.listTests || flags.showConfig || flags.clearCache || flags.collectTests || add) return configs;
  add = record.start('jest');
  if (!add) return configs;
  stopWatching = record.watchOutput('No tests found', () => {
    add('found_none');
    add('finished');
  });
  const reporters = [...(configs.globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
}
