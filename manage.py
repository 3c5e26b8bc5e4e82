#!/usr/bin/env python
"""Django's usual entry point. It takes the same commands as `partdb`."""

from partdb.cli import main

if __name__ == "__main__":
    main()
