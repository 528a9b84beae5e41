"""Kill an import at 20 random moments. The table must each time be the old one or the whole new one.

python benchmarks/import_kill.py DATA
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pickset.runs.files import PARTIAL_PREFIX

data, chance, outcomes = Path(sys.argv[1]), random.Random(0), Counter()
with tempfile.TemporaryDirectory() as scratch:
    out = Path(scratch, "t.csv")
    command = [sys.executable, "-m", "pickset", "buy", "import", data / "samples" / "logs", data / "cs2" / "rounds.csv"]
    command += ["--out", out, "--force"]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    seconds, new, old = time.perf_counter() - started, out.read_bytes(), b"the old table"
    for attempt in range(20):
        out.write_bytes(old)
        leftovers = set(out.parent.glob(f"{PARTIAL_PREFIX}*"))
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if attempt % 2:
            # Writing takes so little of the time that chance alone would never hit it.
            while process.poll() is None and set(out.parent.glob(f"{PARTIAL_PREFIX}*")) == leftovers:
                time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.02 if attempt % 2 else seconds))
        process.kill()
        process.wait()
        outcomes[{old: "old table", new: "whole new table"}.get(out.read_bytes(), "DAMAGED")] += 1
    print(dict(outcomes), "killed while writing:", len(list(out.parent.glob(f"{PARTIAL_PREFIX}*"))))
    subprocess.run(command, check=True, capture_output=True)
    sys.exit("DAMAGED" in outcomes or out.read_bytes() != new)
