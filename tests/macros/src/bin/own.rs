//! The package's main program, which never mentions its library.

mcp::main!();
