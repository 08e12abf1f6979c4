// Writes the events of one run. They are described in event.go.
'use strict';

// Taken now, because tests replace such functions with mocks.
const { existsSync, openSync, readFileSync, writeSync } = require('fs');
const { stringify } = JSON;
const Module = require('module');
const path = require('path');

// Returns the set of the test files that are wanted, or nothing if all are. It is called before start, which hides the folder.
exports.wantedFiles = () => {
  const part = path.join(process.env.RONDO_RECORDS || '', '..', 'part.json');
  if (!process.env.RONDO_RECORDS || !existsSync(part)) return undefined;
  return new Set(JSON.parse(readFileSync(part, 'utf8')).map((test) => test.file));
};

// Returns a function that adds an event. Inside another runner, whose tests may run tests of their own, it returns nothing.
// A launcher only starts the processes that run the tests, and leaves them free to write their own records.
exports.start = (runner, { launcher = false } = {}) => {
  const { env } = process;
  const folder = env.RONDO_RECORDS;
  if (!folder) return undefined;
  let file;
  try {
    file = openSync(path.join(folder, `${env.RONDO_STATEMENT || 0}-${process.pid}-${process.hrtime.bigint()}`), 'a');
  } catch {
    return undefined;
  }
  if (!launcher) {
    delete env.RONDO_RECORDS;
    removeFrom('NODE_OPTIONS', / ?--require "[^"]*\/hooks\/node\/preload\.cjs" ?/, ' ');
    removeFrom('PATH', path.join(path.dirname(folder), 'bin') + path.delimiter, '');
  }
  const add = (kind, where = '', suites = [], name = '') => {
    writeSync(file, stringify({ kind, file: where, suite: suites.join(' > '), name: String(name) }) + '\n');
  };
  add('started', '', [], runner);
  return add;
};

function removeFrom(variable, entry, replacement) {
  const rest = (process.env[variable] || '').replace(entry, replacement).trim();
  if (rest) process.env[variable] = rest;
  else delete process.env[variable];
}

// Calls seen whenever the process prints the text. Some runners say in no other way that they found no tests.
// It returns a function that stops watching.
exports.watchOutput = (text, seen) => {
  const undo = [process.stdout, process.stderr].map((stream) => {
    const { write } = stream;
    const spy = function (chunk, ...rest) {
      if (String(chunk).includes(text)) seen();
      return write.call(this, chunk, ...rest);
    };
    stream.write = spy;
    return () => stream.write === spy && (stream.write = write);
  });
  return () => undo.forEach((restore) => restore());
};

// Passes each module that is required through change, with the name that was asked for and the file that asked.
exports.onRequire = (change) => {
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    return change(load.call(this, request, parent, ...rest), request, parent?.filename || '');
  };
};
