"""Installs what a manifest requires and this Python lacks. What cannot be had is left for the checks to miss."""

import importlib.util
import subprocess
import sys

FOR_TESTS = ("test", "tests", "testing", "dev")


def groups(pyproject):
    """Yields the lists of requirements that the project and its tests have."""
    try:
        import tomllib
    except ImportError:
        from pip._vendor import tomli as tomllib
    from pip._vendor.packaging.requirements import Requirement
    from pip._vendor.packaging.utils import canonicalize_name as name

    with open(pyproject, encoding="utf-8-sig") as file:
        settings = tomllib.loads(file.read())
    project = settings.get("project", {})
    extras, named = project.get("optional-dependencies", {}), settings.get("dependency-groups", {})

    def expand(requirements, seen=()):
        for r in requirements:
            if r in seen:
                continue
            if isinstance(r, dict):
                yield from expand(named.get(r.get("include-group"), []), seen + (r,))
            elif name(Requirement(r).name) == name(project.get("name", "")):
                # The project itself comes from the tree, never from an index.
                yield from expand([e for extra in Requirement(r).extras for e in extras.get(extra, [])], seen + (r,))
            else:
                yield r

    yield list(expand(project.get("dependencies", [])))
    for group in FOR_TESTS:
        yield list(expand(extras.get(group, []) + named.get(group, [])))


if importlib.util.find_spec("pip"):
    manifest = sys.argv[1]
    for arguments in filter(None, groups(manifest)) if manifest.endswith(".toml") else [["-r", manifest]]:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--retries=1"] + arguments)
