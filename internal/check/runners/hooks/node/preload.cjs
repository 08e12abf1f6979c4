// Every Node process that a check starts loads this file. It hooks the test runner that the process is, if any.
'use strict';

const path = require('path');

if (process.env.RONDO_RECORDS && require('worker_threads').isMainThread) {
  // A wrapper takes itself off the PATH, but this process may start a runner.
  const wrappers = path.join(path.dirname(process.env.RONDO_RECORDS), 'bin');
  if (process.env.PATH && !process.env.PATH.includes(wrappers)) {
    process.env.PATH = wrappers + path.delimiter + process.env.PATH;
  }
  let script = process.argv[1] || '';
  try {
    script = require('fs').realpathSync(script);
  } catch {
    // It is not a file, or Node will say that it is missing.
  }
  for (const hook of ['./nodetest.cjs', './jest.cjs', './vitest.cjs', './mocha.cjs']) {
    require(hook).install(script);
  }
}
