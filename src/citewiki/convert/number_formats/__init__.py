"""Shows numbers and dates as a spreadsheet's format codes ask. `values.format_value` is the entry point."""
