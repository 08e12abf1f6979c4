"""Installs what a manifest requires and this Python lacks. What cannot be had is left for the checks to miss."""

import glob
import importlib.util
import json
import os
import subprocess
import sys
from urllib.parse import unquote, urlparse

FOR_TESTS = ("test", "tests", "testing", "dev")


def read(pyproject):
    try:
        import tomllib
    except ImportError:
        from pip._vendor import tomli as tomllib
    with open(pyproject, encoding="utf-8-sig") as file:
        return tomllib.loads(file.read())


def groups(pyproject):
    """Yields the lists of requirements that the project and its tests have."""
    from pip._vendor.packaging.requirements import Requirement
    from pip._vendor.packaging.utils import canonicalize_name as name

    settings = read(pyproject)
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


def pip(command, *arguments):
    """Returns whether it succeeded."""
    options = ["--quiet", "--disable-pip-version-check", "--retries=1"]
    return subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments]).returncode == 0


def copies(own, tree):
    """Yields the name and the source of each package that was copied from a folder of the tree."""
    for record in glob.glob(glob.escape(own) + "/*/lib/*/site-packages/*.dist-info/direct_url.json"):
        with open(record, encoding="utf-8") as file:
            origin = json.load(file)
        folder = os.path.realpath(unquote(urlparse(origin["url"]).path))
        if "dir_info" in origin and not origin["dir_info"].get("editable") and (folder + "/").startswith(os.path.realpath(tree) + "/"):
            yield os.path.basename(os.path.dirname(record)).split("-")[0], folder


def releases(own):
    """Returns the packages that came from an index, although they are the project or the person has them as editable installs."""
    from importlib.metadata import distributions
    from pip._vendor.packaging.utils import canonicalize_name as name

    def origin(package):
        return json.loads(package.read_text("direct_url.json") or "{}")

    local = {name(d.metadata["Name"]) for d in distributions() if origin(d).get("dir_info", {}).get("editable")}
    if os.path.exists("pyproject.toml"):
        local.add(name(read("pyproject.toml").get("project", {}).get("name", "")))
    installed = distributions(path=glob.glob(glob.escape(own) + "/*/lib/*/site-packages"))
    return local & {name(d.metadata["Name"] or "") for d in installed if not origin(d)}


def install(own, tree):
    """Own holds the tree's virtual environments."""
    if not importlib.util.find_spec("pip"):
        return
    manifest = sys.argv[1]
    for arguments in filter(None, groups(manifest)) if manifest.endswith(".toml") else [["-r", manifest]]:
        pip("install", *arguments)
    # A requirement such as "." makes a copy, which tests would import in place of the code as it changes.
    for name, folder in list(copies(own, tree)):
        if not pip("install", "--no-deps", "--editable", folder):
            pip("uninstall", "--yes", name)
    # The same goes for a release of the project that one of its tools depends on.
    for name in releases(own):
        pip("uninstall", "--yes", name)
