#[mcp::mcp_type]
struct Ticket {
    #[mcp(min_length = 3)]
    title: String,
}

fn main() {}
