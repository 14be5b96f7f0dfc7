#!/usr/bin/env python
"""The `goldpanel` command, run from a checkout."""

from annotation.cli import main

if __name__ == "__main__":
    main()
