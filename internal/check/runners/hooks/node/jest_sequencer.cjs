// Stands in for Jest's own sequencer when only some test files are wanted, and leaves out the others.
'use strict';

const { ownSequencer, isWanted } = require('./jest.cjs').part;

module.exports = class extends require(ownSequencer).default {
  sort(tests) {
    return super.sort(tests.filter((test) => isWanted(test.path)));
  }
};
