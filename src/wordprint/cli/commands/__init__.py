"""One module a command. Each takes flags, calls the library and prints the result."""
