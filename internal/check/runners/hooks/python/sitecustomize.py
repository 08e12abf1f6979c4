"""Hooks pytest and unittest when they are imported. Every Python that a check starts loads this file."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "rondo_pytest", "unittest": "rondo_unittest"}


def load(name):
    """Imports a file of this folder, which is no longer on sys.path."""
    from importlib.util import module_from_spec, spec_from_file_location

    if name not in sys.modules:
        spec = spec_from_file_location(name, os.path.join(HERE, name + ".py"))
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


class Finder(object):
    """Lets the other finders find a runner's module, and hooks it once it has run."""

    def find_spec(self, name, path=None, target=None):
        if name not in HOOKS:
            return None
        from importlib.util import find_spec

        # It is out of the table while the other finders are asked.
        hook = HOOKS.pop(name)
        try:
            spec = find_spec(name)
        finally:
            HOOKS[name] = hook
        if spec is None or not hasattr(spec.loader, "path"):
            return spec
        run = spec.loader.exec_module

        def exec_module(module):
            run(module)
            load(hook).install(module, load("rondo_record").Record)

        spec.loader.exec_module = exec_module
        return spec

    def invalidate_caches(self):
        pass


def start():
    # Make way for the module of this name that would have run otherwise.
    this = sys.modules.pop("sitecustomize")
    sys.path[:] = [p for p in sys.path if p != HERE]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", this)
        if "RONDO_RECORDS" in os.environ and sys.version_info >= (3, 6):
            sys.meta_path.insert(0, Finder())
            # A wrapper takes itself off the PATH, but this process may start a runner.
            wrappers = os.path.join(os.path.dirname(os.environ["RONDO_RECORDS"]), "bin")
            if wrappers not in os.environ.get("PATH", wrappers):
                os.environ["PATH"] = wrappers + os.pathsep + os.environ["PATH"]
    return this


# Python 2 clears the globals of a module that nothing refers to.
THIS = start()
