"""Records a run of unittest, whether it starts in unittest.main or in a TextTestRunner."""

import os
import sys

record = None


def install(unittest, Record):
    import traceback

    def recorded(method):
        def run(*args, **kwargs):
            global record
            started = not record and not {"-h", "--help"} & set(sys.argv) and Record.start("unittest")
            if not started:
                return method(*args, **kwargs)
            record = started
            record.depth = 0
            try:
                return method(*args, **kwargs)
            except Exception:
                add_load_failure(traceback.format_exc())
                record.add("finished")
                raise
            finally:
                record = None
                started.close()

        return run

    run_tests = unittest.TextTestRunner.run
    make_result = unittest.TextTestRunner._makeResult

    def _makeResult(runner):
        result = make_result(runner)
        if record and record.depth == 1:
            watch(result)
        return result

    def run(runner, test):
        if not record:
            return run_tests(runner, test)
        if record.depth == 0 and record.wanted is not None:
            test = wanted_part(unittest, test)
        record.depth += 1
        try:
            result = run_tests(runner, test)
        finally:
            record.depth -= 1
        if record.depth == 0:
            add_results(result)
        return result

    unittest.TextTestRunner._makeResult = _makeResult
    unittest.TextTestRunner.run = recorded(run)
    unittest.TestProgram.__init__ = recorded(unittest.TestProgram.__init__)


def wanted_part(unittest, suite):
    """Keeps one test in any case, since unittest counts a run of none as a failure."""
    def leaves(test):
        return [leaf for child in test for leaf in leaves(child)] if type(test) is unittest.TestSuite else [test]

    def is_wanted(test):
        return not isinstance(test, unittest.TestCase) or not identify(test)[0] or not record.leaves_out(identify(test)[0])

    tests = leaves(suite)
    return unittest.TestSuite([test for test in tests if is_wanted(test)] or tests[:1])


def watch(result):
    """A result lists every test but those that passed."""
    start_test = result.startTest
    record.started = []

    def startTest(test):
        record.started.append(test)
        start_test(test)

    result.startTest = startTest


def add_results(result):
    tests = getattr(record, "started", [])
    outcomes = {id(test): "passed" for test in tests}
    failures = result.failures + result.errors + [(test, "") for test in result.unexpectedSuccesses]
    for outcome, entries in (("skipped", result.skipped + result.expectedFailures), ("failed", failures)):
        for test, text in entries:
            # A test fails with any of its subtests. One that is skipped is counted beside it.
            if outcome == "failed":
                test = getattr(test, "test_case", test)
            elif hasattr(test, "test_case"):
                record.add("skipped", *identify(test.test_case))
                continue
            if id(test) not in outcomes:
                tests.append(test)
            outcomes[id(test)] = outcome
            # These stand for a module that was not imported, or a class or module whose setup failed.
            if outcome == "failed" and type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
                outcomes[id(test)] = None
                add_load_failure(text)
    for test in tests:
        if outcomes[id(test)]:
            record.add(outcomes[id(test)], *identify(test))
    if not tests:
        record.add("found_none")
    if result.shouldStop:
        record.add("errored")
    record.add("finished")


def identify(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        return os.path.abspath(doctest.filename or "."), "", doctest.name
    module = sys.modules.get(type(test).__module__)
    if module is None or module.__name__.startswith("unittest."):
        return "", "", test.id()
    return os.path.abspath(getattr(module, "__file__", None) or "."), type(test).__qualname__, getattr(test, "_testMethodName", test.id())


def add_load_failure(text):
    """Blames the first file in a traceback that is not part of Python or of this hook."""
    import re

    outside = (os.path.dirname(os.__file__), "<")
    files = [file for file in re.findall(r'File "(.+?)", line', text) if not file.startswith(outside)]
    if files:
        record.add("unloaded", os.path.abspath(files[0]))
    elif re.search("No module named|has no attribute|Start directory is not importable", text):
        record.add("found_none")
    else:
        record.add("errored")
