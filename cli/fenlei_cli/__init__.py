"""The `fenlei` command: parses options, calls the parts and prints."""
