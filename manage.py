#!/usr/bin/env python3
"""Run Lepidic from a checkout. It is the same program as the installed `lepidic`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    if find_spec("lepidic") is None:
        venv = Path(__file__).resolve().parent / ".venv"
        if not (venv / "bin" / "lepidic").exists():
            sys.exit("Lepidic is not installed yet. Run `make install` first.")
        os.execv(venv / "bin" / "lepidic", sys.argv)

    from lepidic.cli import main

    main()
