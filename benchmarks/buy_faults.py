"""Count the advice that an experienced player would reject, in seeded situations.

python benchmarks/buy_faults.py [COUNT [FIRST_SEED]]
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from captain import objections, situation

count, first = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000, int(sys.argv[2]) if len(sys.argv) > 2 else 0
faults, calls, rejected = Counter(), Counter(), 0
for seed in range(first, first + count):
    case = situation(seed)
    answer = case.ask()
    found = objections(case, answer)
    if any(faults[fault] < 2 for fault in found):
        team = zip(case.players * 5, answer.advice if case.solo else answer.players, strict=False)
        print(f"\nSeed {seed}: {found}\n{case.side} at {case.score}, loss count {case.losses}. {answer.reason}")
        print(
            "\n".join(
                f"  ${p.money} {p.have} {p.armour or ''} {p.role or ''}: {b.items}, ${b.cash_left} left"
                for p, b in team
            )
        )
    faults.update(found)
    calls[answer.call] += 1
    rejected += bool(found)
print(f"\nRejected: {rejected} of {count}. {dict(faults)}\nCalls: {dict(calls)}")
