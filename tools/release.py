"""Runs a released commit's own launcher in a folder, for the scripts that record what it stores."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "testing/e2e/src/test/released"


class Release:
    def __init__(self, commit, start, folder):
        self.checkout = Path(subprocess.check_output([ROOT / "tools/build-release", commit], text=True).strip())
        self.home = Path(shutil.copytree(SOURCES / start, Path(folder) / "home"))
        self.target = SOURCES / commit
        self.target.mkdir(exist_ok=True)

    def lethe(self, line, status=0):
        done = subprocess.run([self.checkout / "lethe", *line.split()], cwd=self.home, capture_output=True, text=True)
        if status is not None and done.returncode != status:
            sys.exit(f"'{line}' exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def answer(self, line, status=0):
        return json.loads(self.lethe(line + " --json", status).stdout)

    @contextlib.contextmanager
    def dev(self, settings="lethe.yaml"):
        command = [self.checkout / "lethe", "dev", "-c", settings]
        with subprocess.Popen(command, cwd=self.home, stdout=subprocess.PIPE) as servers:
            try:
                assert b"ready\n" in iter(servers.stdout.readline, b"")
                yield
            finally:
                servers.terminate()

    def save(self, name):
        for scratch in ("streams", "spark"):
            shutil.rmtree(self.home / ".lethe" / scratch, ignore_errors=True)
        shutil.make_archive(self.target / name, "zip", self.home)
