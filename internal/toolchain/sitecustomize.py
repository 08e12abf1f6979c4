"""Makes editable installs import from this step's tree.

"pip install -e" records paths in the person's own checkout. Left so, tests
would run against that code and not the code under test.
"""

import os
import sys


def _start(checkout, tree):
    checkout, tree = os.path.realpath(checkout), os.path.realpath(tree)
    prefixes = [os.path.realpath(p) for p in (sys.prefix, getattr(sys, "base_prefix", sys.prefix))]
    # An environment that lies in the checkout is no part of the project's code.
    keep = [tree] + [p for p in prefixes if p.startswith(checkout + os.sep)]

    def inside(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    def move(path):
        real = os.path.realpath(path) if os.path.isabs(path) else ""
        if not inside(real, checkout) or "site-packages" in real or any(inside(real, k) for k in keep):
            return path
        return tree + real[len(checkout):]

    class Moved(object):
        """Wraps an installer's import hook, and moves what it finds."""

        def __init__(self, finder):
            self._finder = finder

        def __getattr__(self, name):
            return getattr(self._finder, name)

        def find_spec(self, name, path=None, target=None):
            spec = self._finder.find_spec(name, path, target)
            if spec is None or not spec.origin or move(spec.origin) == spec.origin:
                return spec
            if not os.path.exists(move(spec.origin)):
                raise ModuleNotFoundError(
                    "%s is installed from %s, which this tree does not have; if it is a build "
                    "product, build it in a setup step (--setup)" % (name, spec.origin),
                    name=name,
                )
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, move(spec.origin))

    sys.path[:] = [move(p) for p in sys.path]
    for i, finder in enumerate(sys.meta_path):
        home = getattr(finder, "__module__", "")
        if home.startswith("__editable__"):
            # setuptools also finds namespace packages through these tables.
            hook = vars(sys.modules[home])
            hook.get("MAPPING", {}).update({k: move(v) for k, v in hook.get("MAPPING", {}).items()})
            for folders in hook.get("NAMESPACES", {}).values():
                folders[:] = [move(p) for p in folders]
        elif "editable" in home.lower() and hasattr(finder, "find_spec"):
            sys.meta_path[i] = Moved(finder)

    # Make way for the module of this name that would have run otherwise.
    here, this = os.path.dirname(os.path.abspath(__file__)), sys.modules.pop("sitecustomize")
    sys.path[:] = [p for p in sys.path if p != here]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = this
