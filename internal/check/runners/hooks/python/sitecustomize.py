"""Every Python that a check starts loads this file. It starts the hooks, and then gives way to the module that it hides."""

import os
import sys


def start(folder):
    this = sys.modules.pop("sitecustomize")
    sys.path[:] = [p for p in sys.path if p != folder]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", this)
        if "RONDO_RECORDS" in os.environ and sys.version_info >= (3, 6):
            modules = [load(folder, name) for name in ("rondo_imports", "rondo_record", "rondo_pytest", "rondo_unittest")]
            modules[0].install(*modules[1:])
    # Python 2 clears the globals of a module that nothing refers to.
    return this


def load(folder, name):
    """Makes a module that has no file, so that coverage.py leaves it out of the project's figures."""
    module = type(sys)(name)
    with open(os.path.join(folder, name + ".py"), "rb") as source:
        exec(compile(source.read(), "<%s>" % name, "exec"), vars(module))
    return module


THIS = start(os.path.dirname(os.path.abspath(__file__)))
