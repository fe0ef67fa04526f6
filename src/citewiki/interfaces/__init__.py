"""The command line, the web reader and the MCP server. They only translate arguments, results and errors."""
