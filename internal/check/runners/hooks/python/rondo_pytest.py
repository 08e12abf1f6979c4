"""Records a run of pytest, as a plugin that needs no option and is not listed in the header."""

import os

LISTING = ("collectonly", "showfixtures", "show_fixtures_per_test", "setuponly", "setupplan", "markers", "help", "version",
           "cacheshow", "benchmark_only")


def install(config, Record):
    import pluggy

    wrappers = (Starter.pytest_load_initial_conftests, Recorder.pytest_cmdline_main, Recorder.pytest_collection)
    for method in wrappers:
        pluggy.HookimplMarker("pytest")(method, hookwrapper=True)
    create = config.PytestPluginManager.__init__

    def __init__(manager, *args, **kwargs):
        create(manager, *args, **kwargs)
        manager.register(Starter(Record, config), "rondo-starter")

    config.PytestPluginManager.__init__ = __init__


def error_of(outcome):
    return outcome.excinfo and outcome.excinfo[1]


class Starter:
    """Starts the record before any of the project's code is loaded."""

    def __init__(self, Record, module):
        self.Record = Record
        self.module = module

    def pytest_load_initial_conftests(self, early_config):
        record = self.Record.start("pytest")
        if not record:
            yield
            return
        recorder = Recorder(record, early_config)
        early_config.pluginmanager.register(recorder, "rondo")
        early_config.add_cleanup(recorder.close)
        error = error_of((yield))
        if isinstance(error, self.module.ConftestImportFailure):
            record.add("unloaded", os.path.dirname(str(error.path)))
        recorder.interrupted = isinstance(error, SystemExit)


class Recorder:
    def __init__(self, record, config):
        self.record = record
        self.config = config
        self.outcomes = {}
        self.left_out = set()
        self.interrupted = False

    def identify(self, nodeid):
        address, bracket, parameters = nodeid.partition("[") if "::" in nodeid.partition("[")[0] else (nodeid, "", "")
        file, *names = address.split("::")
        root = getattr(self.config, "rootpath", None) or self.config.rootdir
        name = names.pop() + bracket + parameters if names else os.path.basename(file)
        return os.path.join(str(root), file), "::".join(names), name

    def pytest_cmdline_main(self, config):
        if any(getattr(config.option, option, None) for option in LISTING):
            self.record.add("ignored")
        yield

    def pytest_collection(self):
        error = error_of((yield))
        if type(error).__name__ == "UsageError" and "not found: " in str(error):
            self.record.add("found_none")
        self.interrupted = isinstance(error, SystemExit)

    def pytest_make_collect_report(self, collector):
        """Answers for a file that is not wanted, so that it is not even imported."""
        import pytest
        from _pytest.reports import CollectReport

        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if is_file and self.record.leaves_out(getattr(collector, "path", None) or collector.fspath):
            self.left_out.add(collector.nodeid)
            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collectreport(self, report):
        if report.nodeid in self.left_out:
            return
        file, suite, name = self.identify(report.nodeid)
        if report.failed:
            self.record.add("unloaded", file)
        elif report.skipped:
            self.record.add("skipped", file, suite, name)
        elif report.nodeid.endswith(".py") and not report.result and not file.endswith("__init__.py"):
            self.record.add("empty", file)

    def pytest_runtest_logreport(self, report):
        # A test has a report for its setup, its call, each subtest and its teardown.
        before = self.outcomes.get(report.nodeid)
        if report.failed or before == "failed":
            self.outcomes[report.nodeid] = "failed"
        elif report.skipped:
            self.outcomes[report.nodeid] = "skipped"
        elif report.when == "call" and report.passed:
            self.outcomes[report.nodeid] = "passed"
        if report.when == "teardown" and report.nodeid in self.outcomes:
            self.record.add(self.outcomes.pop(report.nodeid), *self.identify(report.nodeid))

    def pytest_keyboard_interrupt(self, excinfo):
        # Errors in collection, -x under xdist and --stepwise also end a run this way.
        self.interrupted = excinfo.typename != "Interrupted"

    def pytest_internalerror(self):
        self.interrupted = True

    def pytest_sessionfinish(self, session, exitstatus):
        # These have had no teardown, because their worker crashed.
        for nodeid, outcome in self.outcomes.items():
            self.record.add(outcome, *self.identify(nodeid))
        if exitstatus == 5 and self.left_out:
            session.exitstatus = 0
        elif exitstatus == 5:
            self.record.add("found_none")
        if session.shouldfail or session.shouldstop:
            self.record.add("errored")

    def close(self):
        if not self.interrupted:
            self.record.add("finished")
        self.record.close()
