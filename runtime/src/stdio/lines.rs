//! Cuts the input into lines, one read at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use super::BUFFER_BYTES;

pub(super) enum Line {
    Message(Vec<u8>),
    TooLong,
    /// The next is not all here yet.
    Incomplete,
    End,
}

pub(super) struct Lines {
    input: BufReader<File>,
    limit: usize,
    /// What has come of the next line.
    start: Vec<u8>,
    /// Whether the rest of a line that is too long is still to come.
    is_skipping: bool,
    has_ended: bool,
    /// Whether the last read had room for more than it got.
    pub took_all: bool,
}

impl Lines {
    pub fn new(input: File, limit: usize) -> Self {
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Self {
            input,
            limit,
            start: Vec::new(),
            is_skipping: false,
            has_ended: false,
            took_all: false,
        }
    }

    /// Reads once, which blocks until there is input.
    pub fn read(&mut self) -> io::Result<()> {
        self.took_all = false;
        match self.input.fill_buf() {
            Ok(bytes) => {
                self.has_ended = bytes.is_empty();
                self.took_all = bytes.len() < BUFFER_BYTES;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The next line that is not blank, of what was read.
    pub fn next(&mut self) -> Line {
        loop {
            let unread = self.input.buffer();
            let end = memchr::memchr(b'\n', unread);
            if !self.is_skipping {
                self.start.extend_from_slice(&unread[..end.unwrap_or(unread.len())]);
            }
            self.input.consume(end.map_or(unread.len(), |end| end + 1));
            let is_too_long = self.start.len() > self.limit;
            self.is_skipping = (self.is_skipping || is_too_long) && end.is_none();
            if end.is_none() && !is_too_long && !self.has_ended {
                return Line::Incomplete;
            }
            let line = std::mem::take(&mut self.start);
            if is_too_long {
                return Line::TooLong;
            } else if !line.trim_ascii().is_empty() {
                return Line::Message(line);
            } else if self.has_ended {
                return Line::End;
            }
        }
    }
}
