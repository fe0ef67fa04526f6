"""`doctor`: whether the machine, the vault and the chosen model are fit for work. It mends nothing."""

from citewiki.operations.doctor.run import examine

__all__ = ["examine"]
