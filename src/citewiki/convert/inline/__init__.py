"""What stands within a line, in any format: styled text, symbols, list labels and inline code."""
