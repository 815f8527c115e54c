"""Runs the `tarn` binary as a user would."""

import json
import subprocess

import numpy as np

# Every model case runs once with each of these. A new back end, plan or schedule is one more line.
OPTION_SETS = (
    (),
    ("--backend", "portable"),
    ("--plan", "memory", "--row-fed"),
    ("--fast-memory", "1024"),
    ("--compiled",),
    ("--cores", "3", "--fork-cycles", "0"),
)


class Tarn:
    def __init__(self, binary, folder):
        self.binary = binary
        self.folder = folder

    def __call__(self, *arguments, timeout=60, **process_options):
        command = [self.binary, *map(str, arguments)]
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            cwd=self.folder,
            **process_options,
        )
        # A sanitizer exits with 1, which must not pass for a refusal.
        assert "Sanitizer" not in done.stderr, done.stderr
        assert ": runtime error: " not in done.stderr, done.stderr
        return done

    def write(self, name, content):
        """Writes bytes or an array where the command runs, and returns the bare name.

        Test names are in the folder's path, so a message that quotes it could match by accident.
        """
        if isinstance(content, bytes):
            (self.folder / name).write_bytes(content)
        else:
            np.save(self.folder / name, content)
        return name

    def write_case(self, model, inputs):
        """The MODEL and INPUT arguments of `tarn run`."""
        names = [self.write(f"x{i}.npy", values) for i, values in enumerate(inputs)]
        return [self.write("m.tflite", model), *names]

    def outputs(self, *arguments, count=1):
        """What a `tarn run` that must succeed writes."""
        paths = [self.folder / f"y{i}.npy" for i in range(count)]
        for path in paths:
            path.unlink(missing_ok=True)
        done = self("run", *arguments, *(word for path in paths for word in ("-o", path.name)))
        assert done.returncode == 0, f"{done.args}: {done.stderr}"
        return [np.load(path) for path in paths]

    def report(self, *arguments, status=0, timeout=60):
        """What a subcommand that must exit with `status` gives as JSON."""
        done = self(*arguments, "--json", timeout=timeout)
        assert done.returncode == status, f"{done.args}: {done.stderr}"
        return json.loads(done.stdout)

    def refusal(self, *arguments):
        """The message of a `tarn run` that must exit with 1 and write nothing."""
        files_before = set(self.folder.iterdir())
        done = self("run", *arguments, "-o", "refused.npy")
        assert done.returncode == 1, f"{done.args}: {done.stderr}"
        assert set(self.folder.iterdir()) == files_before
        assert done.stderr.strip()
        return done.stderr
