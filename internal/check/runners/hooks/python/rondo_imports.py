"""Hooks pytest and unittest when they are imported."""

import os
import sys


def install(record, pytest, unittest):
    sys.meta_path.insert(0, Finder({"_pytest.config": pytest, "unittest": unittest}, record.Record))
    # A wrapper takes itself off the PATH, but this process may start a runner.
    wrappers = os.path.join(os.path.dirname(os.environ[record.VARIABLE]), "bin")
    if wrappers not in os.environ.get("PATH", wrappers):
        os.environ["PATH"] = wrappers + os.pathsep + os.environ["PATH"]


class Finder:
    """Lets the other finders find a runner's module, and hooks it once it has run."""

    def __init__(self, hooks, Record):
        self.hooks = hooks
        self.Record = Record

    def find_spec(self, name, path=None, target=None):
        if name not in self.hooks:
            return None
        from importlib.util import find_spec

        # It is out of the table while the other finders are asked.
        hook = self.hooks.pop(name)
        try:
            spec = find_spec(name)
        finally:
            self.hooks[name] = hook
        # Only a loader of one file may be changed.
        if spec is None or not hasattr(spec.loader, "path"):
            return spec
        run = spec.loader.exec_module

        def exec_module(module):
            run(module)
            hook.install(module, self.Record)

        spec.loader.exec_module = exec_module
        return spec

    def invalidate_caches(self):
        pass
