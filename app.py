"""Start RAG Arena from a clone: `python app.py` is `rag-arena serve`.

Uploads are graded in the background by the judge in `src/submission/submit.py`.
"""

import sys

from src.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
