"""Calling models.

A step (`step.py`) makes tasks, and asks the `TaskRunner` (`runner.py`) for their replies. The runner looks in
the reply cache (`cache.py`), and leaves what is missing to a backend (`backends/`). On its way to a model, a
task is masked (`outbound.py`), kept under the cost cap (`cost_meter.py`) and retried (`retry.py`).
"""
