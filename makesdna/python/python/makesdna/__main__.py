"""The `makesdna` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    """Run the command, and return its exit status."""
    # Python would hold Ctrl-C back until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
