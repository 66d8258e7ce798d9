"""Prints the pretrained teacher's labels as a corpus of entities.

Usage: python recipes/taught_names.py LABELS
"""

import json
import random
import sys
from pathlib import Path

from rnnserve_models.readers.textfile import read_lines

PLAIN_SENTENCES = 0.5  # the share that is kept of those with no name


def main(labels: Path) -> None:
    draw = random.Random(0)
    for record in map(json.loads, read_lines(labels)):
        text = record["text"]
        spans = [[a, b, label] for a, b, label, _ in record["names"] if text[a:b].strip()]
        if spans or draw.random() < PLAIN_SENTENCES:
            print(json.dumps({"text": text, "entities": spans}, ensure_ascii=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
