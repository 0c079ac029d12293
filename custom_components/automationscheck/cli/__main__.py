"""The process round the command: what must be set before Home Assistant is imported."""

import gc
import io
import logging
import sys

_FAILED, _INTERRUPTED = 2, 130


def main() -> int:
    """The installed command."""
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
        print(
            f"automationscheck: error: it does not work with the installed packages: {err}", file=sys.stderr
        )
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        gc.freeze()  # or Python looks once more at exit


if __name__ == "__main__":
    sys.exit(main())
