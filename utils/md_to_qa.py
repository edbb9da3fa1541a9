"""Questions from Markdown: `python utils/md_to_qa.py DOCS --out FILE` is `rag-arena generate`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from src.cli.main import main

    sys.exit(main(["generate", *sys.argv[1:]]))
