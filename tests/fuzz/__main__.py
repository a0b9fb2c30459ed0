"""Checks any number of random shaders: `python -m tests.fuzz exact|crowded|chaotic FIRST_SEED COUNT`."""

import sys
from collections import Counter

from tests.fuzz import chaos, differential, generator

KINDS = {
    "exact": (generator.generate, differential.check),
    "crowded": (generator.generate_crowded, differential.check),
    "chaotic": (chaos.generate, chaos.check),
}


def main(kind, first, count):
    generate, check = KINDS[kind]
    results = Counter()
    for seed in range(int(first), int(first) + int(count)):
        try:
            results[check(generate(seed), differential.variants_for(seed))] += 1
        except Exception as error:
            if "would take minutes to compile" in str(error):
                results["past a stated limit"] += 1
                continue
            results["FAILED"] += 1
            print(f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[:200]}", flush=True)
    print(dict(results))
    return bool(results["FAILED"])


sys.exit(main(*sys.argv[1:]))
