"""`python -m codecourt`."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the working directory, which may be the target
    from codecourt.cli import main

    main()
