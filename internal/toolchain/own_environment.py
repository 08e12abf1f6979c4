

def _use_own_environment(own, *theirs):
    """Sends "pip install" to a virtual environment under own, and finds what it put there.

    There is one for each of the person's environments, made at the first install. It sees
    the packages of that one too. Environments that a command made for itself are left alone.
    """
    prefix = os.path.realpath(sys.prefix)
    is_virtual = sys.prefix != getattr(sys, "base_prefix", sys.prefix)
    if is_virtual and prefix not in theirs or sys.version_info < (3, 8):
        return
    packages = "lib/python%d.%d/site-packages" % sys.version_info[:2]
    label = prefix + "\n" + packages

    def find():
        for name in os.listdir(own) if os.path.isdir(own) else []:
            try:
                with open(os.path.join(own, name, "based-on"), encoding="utf-8") as file:
                    if file.read() == label:
                        return os.path.join(own, name)
            except OSError:
                pass

    def write(path, text, mode=0o644):
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        os.chmod(path, mode)

    def create():
        import shlex, shutil, subprocess, tempfile, venv
        from importlib.metadata import distributions

        # The one that stands for the PATH's own Python comes first on the PATH.
        usual = shutil.which("python3") or shutil.which("python") or sys.executable
        asked = subprocess.run([usual, "-Ic", "import sys; print(sys.prefix, sys.hexversion)"], capture_output=True, text=True)
        os.makedirs(own, exist_ok=True)
        is_usual = asked.stdout == "%s %d\n" % (sys.prefix, sys.hexversion)
        folder = os.path.join(own, "default") if is_usual else tempfile.mkdtemp(dir=own)
        venv.create(folder, symlinks=True)
        base = [p for p in sys.path if p.endswith("-packages")]
        write(os.path.join(folder, packages, "base.pth"), "import site; list(map(site.addsitedir, %a))\n" % base)

        # The person's tools, such as pytest, have to start in it too.
        python = shlex.quote(os.path.join(folder, "bin", "python"))
        for tool in (t for d in distributions(path=base) for t in d.entry_points if t.group == "console_scripts"):
            script, (module, _, function) = os.path.join(folder, "bin", tool.name), tool.value.partition(":")
            if shutil.which(tool.name) and not os.path.lexists(script):
                # The second line is a command to the shell, and a string to Python.
                start = "#!/bin/sh\n'''exec' %s \"$0\" \"$@\"\n' '''\n" % python
                function = function.split("[")[0].strip()
                call = "import importlib, sys\nsys.exit(importlib.import_module(%r).%s())\n" % (module.strip(), function)
                write(script, start + call, 0o755)
        write(os.path.join(folder, "based-on"), label)
        return folder

    class PipInstall(object):
        """Waits for pip's first import, since the arguments do not say which module "python -m" runs."""

        def find_spec(self, name, path=None, target=None):
            if name == "pip":
                python = os.path.join(find() or create(), "bin", "python")
                os.execv(python, [python, "-m", "pip"] + [a for a in args if a != "--user"])

    program, args = os.path.basename("".join(sys.argv[:1])), sys.argv[1:]
    elsewhere = any(a.split("=")[0] in ("-t", "--target", "--prefix", "--root", "--python") for a in args)
    if (program == "-m" or program.rstrip("0123456789.") == "pip") and {"install", "uninstall"} & set(args) and not elsewhere:
        sys.meta_path.insert(0, PipInstall())
    if find():
        import site

        before = len(sys.path)
        site.addsitedir(os.path.join(find(), packages))
        added = sys.path[before:]
        first = next((i for i, p in enumerate(sys.path) if p.endswith("-packages")), before)
        sys.path[:] = sys.path[:first] + added + sys.path[first:before]
