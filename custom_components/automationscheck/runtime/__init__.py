"""The parts that run inside Home Assistant: change listeners, scheduling, the worker, Repairs and stores."""
