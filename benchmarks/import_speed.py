"""Time the import of logs, of 1,000 matches, and of files that must be refused.

python benchmarks/import_speed.py SAMPLES [WORKERS]
"""

import contextlib
import gzip
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from pickset.buy.importers.bulk import read_matches


def run(*arguments):
    """Seconds, peak megabytes of all its processes together, and the output of one `buy import`."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-m", "pickset", "buy", "import", *map(str, arguments)]
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.05)
        output.seek(0)
        lines = [line for line in output.read().splitlines() if not line.startswith("Importing")]
    return f"{time.perf_counter() - started:.1f} s, {peak / 1e6:.0f} MB. {lines[0][-110:]}"


def single_files(samples):
    for path in sorted(
        [*samples.glob("logs/*"), *samples.glob("cs2df/*"), *samples.glob("csdm/*"), *samples.glob("paper/3*")]
    ):
        times = []
        for _ in range(5):
            started = time.perf_counter()
            read_matches(path, workers=1)
            times.append(time.perf_counter() - started)
        print(f"{path.name}: {min(times) * 1000:.0f} ms, {path.stat().st_size / min(times) / 1e6:.0f} MB/s")


def thousand_matches(samples, folder, workers):
    """The three logs in turn, each copy moved to another year so that it is another match."""
    logs = [path.read_bytes() for path in sorted(samples.glob("logs/*"))]
    (folder / "logs").mkdir()
    for index in range(1000):
        year = re.search(rb"/20\d\d - ", log := logs[index % 3])[0]
        (folder / "logs" / f"{index}.log").write_bytes(log.replace(year, b"/%d - " % (2030 + index)))
    size = sum(path.stat().st_size for path in folder.glob("logs/*")) / 1e6
    print("one log, by command:", run(folder / "logs" / "2.log", "--out", folder / "t.csv", "--force"))
    print(
        f"1,000 logs, {size:.0f} MB:", run(folder / "logs", "--out", folder / "t.csv", "--force", "--workers", workers)
    )


def refusals(samples, folder):
    start = (samples / "logs" / "csgo-2021-pro.log").read_bytes()[:200_000].rpartition(b"\n")[0] + b"\n"
    line = b'11/28/2021 - 20:41:11: "a<2><BOT><CT>" picked up "glock"\n'
    (folder / "bomb.gz").write_bytes(gzip.compress(start) + gzip.compress(line * 200_000) * 900)
    (folder / "deep.json").write_bytes(b"[" * 10_000_000)
    with (folder / "huge.log").open("wb") as file:
        file.write(start)
        file.truncate(2_100_000_000)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", b"[" + b"0," * 50_000_000)
    for name in ("bomb.gz", "bomb.zip", "deep.json", "huge.log"):
        print(f"{name}:", run(folder / name, "--out", folder / "t.csv", "--force"))


if __name__ == "__main__":
    samples = Path(sys.argv[1])
    single_files(samples)
    with tempfile.TemporaryDirectory() as scratch:
        thousand_matches(samples, Path(scratch), sys.argv[2] if len(sys.argv) > 2 else 2)
        refusals(samples, Path(scratch))
