"""Writes the events of one run. They are described in event.go."""

import os

# Taken now, because tests replace such functions with mocks.
from os import getpid, write

VARIABLE = "RONDO_RECORDS"


class Record:
    @classmethod
    def start(cls, runner):
        """Returns None inside another runner, whose tests may run tests of their own."""
        folder = os.environ.pop(VARIABLE, None)
        try:
            return folder and cls(folder, runner)
        except OSError:
            return None

    def __init__(self, folder, runner):
        from json import dumps, load

        self.dumps = dumps
        self.folder = folder
        self.pid = getpid()
        name = "%s-%s" % (os.environ.get("RONDO_STATEMENT", "0"), os.urandom(8).hex())
        self.file = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        wrappers = os.path.join(os.path.dirname(folder), "bin") + os.pathsep
        if wrappers in os.environ.get("PATH", ""):
            os.environ["PATH"] = os.environ["PATH"].replace(wrappers, "")
        self.add("started", name=runner)
        # This is the set of the test files that are wanted, or None if all are.
        self.wanted = None
        part = os.path.join(os.path.dirname(folder), "part.json")
        if os.path.exists(part):
            with open(part, encoding="utf-8") as tests:
                self.wanted = {test["file"] for test in load(tests)}

    def leaves_out(self, file):
        if self.wanted is None or os.path.realpath(str(file)) in self.wanted:
            return False
        self.add("partial")
        return True

    def add(self, kind, file="", suite="", name=""):
        # A test may fork.
        if getpid() == self.pid:
            write(self.file, (self.dumps({"kind": kind, "file": str(file), "suite": suite, "name": name}) + "\n").encode())

    def close(self):
        os.close(self.file)
        os.environ[VARIABLE] = self.folder
