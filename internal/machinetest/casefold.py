"""Given STORE MOUNT COMMAND..., runs the command while MOUNT shows STORE as a Mac's disk would:
names keep their case, and are looked up without it. Run it in a mount namespace of its own."""

import os
import subprocess
import sys
import threading

import fusepy

store, mount, *command = sys.argv[1:]


def real(path):
    found = store
    for name in filter(None, path.split("/")):
        if not os.path.lexists(f"{found}/{name}") and os.path.isdir(found):
            name = next((n for n in os.listdir(found) if n.casefold() == name.casefold()), name)
        found += "/" + name
    return found


def on_real_path(call):
    return lambda self, path, *args: call(real(path), *args)


def run():
    os._exit(subprocess.call(command))


class Disk(fusepy.Operations):
    use_ns = True
    chmod, mkdir, mknod, open, readlink, rmdir, unlink = map(
        on_real_path, (os.chmod, os.mkdir, os.mknod, os.open, os.readlink, os.rmdir, os.unlink)
    )

    def init(self, path):
        threading.Thread(target=run).start()

    def getattr(self, path, fd=None):
        st = os.lstat(real(path))
        times = {f"st_{t}time": getattr(st, f"st_{t}time_ns") for t in "amc"}
        return times | {f: getattr(st, f) for f in ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")}

    def readdir(self, path, fd):
        dir = real(path)
        return [(name, self.getattr(f"{path}/{name}"), 0) for name in [".", ".."] + os.listdir(dir)]

    def create(self, path, mode):
        return os.open(real(path), os.O_RDWR | os.O_CREAT, mode)

    def rename(self, old, new):
        old, target = real(old), real(new)
        os.rename(old, os.path.join(os.path.dirname(target), os.path.basename(new)) if old == target else target)

    def symlink(self, path, target):
        os.symlink(target, real(path))

    def link(self, path, target):
        os.link(real(target), real(path))

    def truncate(self, path, size, fd=None):
        os.truncate(real(path) if fd is None else fd, size)

    def utimens(self, path, times):
        os.utime(real(path), ns=times, follow_symlinks=False)

    def read(self, path, size, offset, fd):
        return os.pread(fd, size, offset)

    def write(self, path, data, offset, fd):
        return os.pwrite(fd, data, offset)

    def release(self, path, fd):
        os.close(fd)


fusepy.FUSE(Disk(), mount, foreground=True, nothreads=True, use_ino=True, hard_remove=True, attr_timeout=0, entry_timeout=0)
