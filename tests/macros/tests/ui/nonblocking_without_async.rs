/// Find things.
#[mcp::mcp_tool(nonblocking)]
fn find() {}

fn main() {}
