// Records Mocha, by listening to its runner beside the project's own reporter.
'use strict';

const path = require('path');
const record = require('./record.cjs');

let add;
let hooked = false;

exports.install = () => {
  record.onRequire((loaded, request, parent) => {
    if (!hooked && /[\\/]mocha[\\/]/.test(parent) && /mocha(\.c?js)?$/.test(request) && loaded?.prototype?.loadFilesAsync) {
      hooked = true;
      hook(loaded.prototype);
    }
    return loaded;
  });
};

function hook(mocha) {
  const { loadFilesAsync, run } = mocha;
  // A test may make a Mocha of its own.
  let recorded;
  const start = (instance) => {
    if (!recorded && !instance.options?.dryRun) {
      recorded = instance;
      stopWatching();
      add = record.start('mocha');
    }
    return add && instance === recorded;
  };
  const stopWatching = record.watchOutput('No test files found', () => {
    if (!start({})) return;
    add('found_none');
    add('finished');
  });

  mocha.loadFilesAsync = async function (...args) {
    if (!start(this)) return loadFilesAsync.apply(this, args);
    let loading = '.';
    this.suite.on('pre-require', (_context, file) => (loading = file));
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      add('unloaded', path.resolve(loading));
      add('finished');
      throw error;
    }
  };

  mocha.run = function (...args) {
    const listens = start(this);
    const runner = run.apply(this, args);
    if (listens) listen(runner, this.options);
    return runner;
  };
}

function listen(runner, options) {
  const addTest = (kind) => (test) => add(kind, test.file, test.titlePath().slice(0, -1), test.title);
  runner.on('pass', addTest('passed'));
  runner.on('pending', addTest('skipped'));
  runner.on('fail', (test) => {
    // After a hook has failed, the tests of its suite are not reported.
    if (test.type === 'test') addTest('failed')(test);
    else add(test.file ? 'unloaded' : 'errored', test.file);
    if (options.bail) add('errored');
  });
  runner.on('end', () => add('finished'));
}
