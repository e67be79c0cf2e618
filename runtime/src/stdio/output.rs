//! Writes messages, as many together as are ready.

use std::fs::File;
use std::io::{BufWriter, Write};

use tokio::sync::Notify;

use super::BUFFER_BYTES;
use crate::executor;
use crate::lock::Mutex;
use crate::wire::MessageSink;

pub(super) struct Output {
    writer: Mutex<BufWriter<File>>,
    /// Signalled when a message is left for the leader to flush.
    pub has_queued: Notify,
}

// A failed write means that the client is gone, and then the input ends too.
impl Output {
    pub fn new(file: File) -> Self {
        let writer = Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, file));
        Self { writer, has_queued: Notify::new() }
    }

    pub fn queue(&self, message: &str) {
        let mut out = self.writer.lock();
        let _ = out.write_all(message.as_bytes()).and_then(|()| out.write_all(b"\n"));
    }

    pub fn flush(&self) {
        let _ = self.writer.lock().flush();
    }
}

impl MessageSink for Output {
    fn send(&self, message: String) {
        self.queue(&message);
        // The leader flushes before it waits, so answers to pipelined requests share a write.
        if executor::in_turn() { self.has_queued.notify_one() } else { self.flush() }
    }
}
