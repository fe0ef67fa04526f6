"""`doctor` checks whether the machine, the vault and the chosen model are ready. It repairs nothing."""
