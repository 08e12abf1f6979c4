// Records "node --test". Each test file runs in a process of its own and writes its own record,
// because the parent takes a file that exits early for one test that passed.
'use strict';

const { createHook } = require('async_hooks');
const fs = require('fs');
const path = require('path');
const { fileURLToPath } = require('url');
const record = require('./record.cjs');

const RUNNER = 'node --test';

exports.install = (script) => {
  const flags = process.execArgv.join(' ');
  if (process.env.NODE_TEST_CONTEXT) {
    recordTests(script, usesRunner(script));
  } else if (/test-isolation[= ]none/.test(flags)) {
    recordTests(undefined, true);
  } else if (process.execArgv.includes('--test')) {
    recordParent();
  } else if (/test|spec/i.test(path.relative('.', script)) && usesRunner(script)) {
    recordTests(script, true);
  }
};

function source(file) {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

// A file that imports "run" is a launcher.
function usesRunner(file) {
  const text = source(file);
  return /(from|require\()\s*['"]node:test['"]/.test(text) && !/\brun\b[^;\n]*['"]node:test['"]/.test(text);
}

function recordParent() {
  const add = record.start(RUNNER, { launcher: true });
  if (!add) return;
  const named = process.argv.slice(1).filter((arg) => !/^-|[*?[{]/.test(arg));
  if (named.some((file) => !fs.existsSync(file))) add('found_none');
  process.on('exit', () => add('finished'));
}

// A file that does not use node:test is one test, which passes if it exits with 0.
function recordTests(script, expectsTests) {
  const wanted = script && record.wantedFiles();
  const add = record.start(RUNNER);
  if (!add) return;
  if (wanted && !wanted.has(script) && process.env.NODE_TEST_CONTEXT) {
    add('partial');
    add('finished');
    process.exit(0);
  }
  const counts = { passed: 0, failed: 0, skipped: 0, unloaded: 0 };
  let root;
  let ended = false;

  onRootTest((test) => {
    root = test;
    const suites = [];
    const onResult = (outcome) => (data) => {
      const { type, error } = data.details || {};
      let kind = data.skip !== undefined || data.todo !== undefined || data.expectFailure ? 'skipped' : outcome;
      if (type === 'suite' && kind === 'failed' && error?.failureType !== 'subtestsFailed') kind = 'unloaded';
      else if (type === 'suite' && kind !== 'skipped') return;
      counts[kind]++;
      add(kind, script || data.file, suites.slice(0, data.nesting), data.name);
    };
    root.reporter.on('test:start', (data) => (suites[data.nesting] = data.name));
    root.reporter.on('test:pass', onResult('passed'));
    root.reporter.on('test:fail', onResult('failed'));
  });

  // A plain script may end itself. The code that it tests may not: the rest of it would never run.
  let cutShort = false;
  const exit = process.exit;
  process.exit = function (...args) {
    cutShort = Boolean(script) && !isTestCode(callerFile(process.exit), script);
    return exit.apply(this, args);
  };

  // Neither event comes before a call of process.exit.
  process.once('beforeExit', () => (ended = true));
  process.on('uncaughtExceptionMonitor', () => (ended = ended || !root));
  process.on('exit', (code) => {
    const failed = Boolean(code || process.exitCode);
    if (cutShort && !failed) return;
    if (!root && !expectsTests && (ended || !process.moduleLoadList.includes('NativeModule test'))) {
      add(failed ? 'failed' : 'passed', script, [], path.basename(script));
    } else if (!ended && !root?.endTime) {
      return;
    } else if (failed && counts.failed + counts.unloaded === 0) {
      add(counts.passed ? 'errored' : 'unloaded', script);
    } else if (script && Object.values(counts).every((count) => count === 0)) {
      add('empty', script);
    }
    add('finished');
  });
}

function callerFile(called) {
  const { prepareStackTrace } = Error;
  const holder = {};
  Error.prepareStackTrace = (_error, frames) => frames;
  Error.captureStackTrace(holder, called);
  const file = holder.stack[0]?.getFileName() || '';
  Error.prepareStackTrace = prepareStackTrace;
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}

// Node itself, a test library and the tests' helpers all count as the test.
function isTestCode(file, script) {
  return !path.isAbsolute(file) || file === path.resolve(script) || /node_modules|test|spec/i.test(path.relative('.', file));
}

// Node has no way to add a reporter without replacing the default one. But each
// test is an async resource, and the first is the root, which gets all events.
function onRootTest(found) {
  let root;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return;
      if (!root) {
        root = resource;
      } else if (root.reporter) {
        // The root is complete by the time that a second test is made.
        hook.disable();
        found(root);
      }
    },
  }).enable();
}
