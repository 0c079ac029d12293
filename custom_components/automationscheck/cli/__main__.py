"""The command's entry point. It sets up logging and garbage collection before Home Assistant is imported."""

import gc
import io
import logging
import sys

_FAILED, _INTERRUPTED = 2, 130


def main() -> int:
    """Run the `automationscheck` command, and return its exit status."""
    # Home Assistant's log repeats the notices and can quote secrets.
    logging.disable()
    # Nearly all that a run allocates lives until its end, so looking for garbage mostly costs time.
    gc.set_threshold(10_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from .command import run

        return run(sys.argv[1:])
    except ImportError as err:
        problem = f"it does not work with the installed packages: {err}"
        print(f"automationscheck: error: {problem}", file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        gc.freeze()  # Otherwise Python collects garbage once more at exit.


if __name__ == "__main__":
    sys.exit(main())
