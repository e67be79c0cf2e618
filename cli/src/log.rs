//! Messages of a command that may go on to serve.

/// Writes `message`, which may have colours, to stderr in the log's format.
pub fn tell(message: impl std::fmt::Display) {
    let message = message.to_string();
    let plain = anstream::adapter::strip_str(&message).to_string();
    anstream::eprintln!("{}", catalogen::expansion::as_json_line(&plain).unwrap_or(message));
}
