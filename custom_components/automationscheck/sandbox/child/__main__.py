"""Starts the child process. It is run by its path, since the package has another name in a wheel."""

import gc
from importlib import import_module
import os
from pathlib import Path
import sys
from types import ModuleType

if __name__ == "__main__":
    os.nice(19)
    gc.disable()  # All that importing allocates stays.
    package = sys.modules["automationscheck"] = ModuleType("automationscheck")
    package.__path__ = [str(Path(__file__).parents[2])]
    import_module("automationscheck.sandbox.child.main").main()
