// Records Vitest, from the state that it holds when a run ends. A reporter named
// on the command line would replace those of the project.
'use strict';

const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const record = require('./record.cjs');

exports.install = (script) => {
  if (path.basename(script) !== 'vitest.mjs' || process.argv.slice(2).includes('bench')) return;
  // The class is taken from the file that defines it, which is imported before Vitest's own command can start a run.
  for (const folder of ['chunks', 'vendor']) {
    const chunks = path.join(path.dirname(script), 'dist', folder);
    for (const name of fs.existsSync(chunks) ? fs.readdirSync(chunks) : []) {
      const file = path.join(chunks, name);
      const source = /^(cli-api|node)\..*js$/.test(name) ? fs.readFileSync(file, 'utf8') : '';
      if (!source.includes('class Vitest {')) continue;
      const url = pathToFileURL(file).href;
      if (!/\bVitest as \w+[, ]/.test(source)) addExport(url);
      // If the import fails, so will Vitest's, and it will say why.
      import(url).then(hook, () => {});
    }
  }
};

// Before version 3, the file does not export the class.
function addExport(url) {
  const loader = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    return url === ${JSON.stringify(url)} ? { ...loaded, source: loaded.source + '\\nexport { Vitest };' } : loaded;
  }`;
  require('module').register?.(`data:text/javascript,${encodeURIComponent(loader)}`);
}

function hook(exported) {
  const vitest = Object.values(exported).find((value) => value?.name === 'Vitest')?.prototype;
  if (!vitest) return;
  const { start } = vitest;
  vitest.start = async function (...args) {
    const wanted = record.wantedFiles();
    const add = record.start('vitest');
    if (!add) return start.apply(this, args);
    try {
      return await start.apply(this, wanted && canNarrow(this, args[0]) ? [narrow(add, this.config, wanted)] : args);
    } catch (error) {
      add(error?.code === 'VITEST_FILES_NOT_FOUND' ? 'found_none' : 'errored');
      throw error;
    } finally {
      for (const file of this.state.getFiles()) addSuite(add, file.filepath, file, []);
      if (this.state.getUnhandledErrors().length > 0 || this.isCancelling) add('errored');
      add('finished');
    }
  };
}

// Files that are not isolated can affect each other.
function canNarrow(vitest, filters = []) {
  const configs = [vitest, ...(vitest.projects || [])].map((project) => project.config);
  const settings = configs.flatMap((config) => [config, ...Object.values(config.poolOptions || {})]);
  return filters.length === 0 && settings.every((setting) => setting?.isolate !== false);
}

// Returns the filters that run only the wanted files. With no filter at all, every file would run.
function narrow(add, config, wanted) {
  add('partial');
  config.passWithNoTests = true;
  return [__filename, ...wanted];
}

function addSuite(add, file, suite, titles) {
  const [error] = suite.result?.errors || [];
  if (/^No test (suite )?found in/.test(error?.message)) {
    add('found_none');
    if (titles.length === 0) add('empty', file);
  } else if (error) {
    add('unloaded', file);
  }
  for (const task of suite.tasks) {
    if (task.tasks) {
      addSuite(add, file, task, [...titles, task.name]);
    } else {
      const state = task.result?.state;
      add(state === 'fail' ? 'failed' : state === 'pass' && !task.fails ? 'passed' : 'skipped', file, titles, task.name);
    }
  }
}
