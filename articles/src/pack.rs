use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use catalogen_backends::Error;

use super::{Article, embedded};

const CHUNK_BYTES: u64 = 1 << 20;

/// Public articles as JSON Lines: what a generated server embeds, and what a search reads.
pub struct Pack(Storage);

enum Storage {
    Memory(Cow<'static, [u8]>),
    /// Read in pieces and never mapped, so that it takes no memory.
    File {
        file: Mutex<File>,
        start: u64,
        length: u64,
    },
}

impl From<&'static str> for Pack {
    fn from(lines: &'static str) -> Self {
        let length = lines.len() as u64;
        Self(match (length > CHUNK_BYTES).then(|| embedded::locate(lines)).flatten() {
            Some((file, start)) => Storage::File { file: file.into(), start, length },
            None => Storage::Memory(lines.as_bytes().into()),
        })
    }
}

impl From<Vec<u8>> for Pack {
    fn from(lines: Vec<u8>) -> Self {
        Self(Storage::Memory(lines.into()))
    }
}

impl TryFrom<File> for Pack {
    type Error = io::Error;

    fn try_from(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self(Storage::File { file: file.into(), start: 0, length }))
    }
}

impl Pack {
    /// That of a file with its [`bytes`](Self::bytes), which a catalog can name under `articles`.
    pub const EXTENSION: &str = "catalogen-articles";

    pub(super) fn len(&self) -> u64 {
        match &self.0 {
            Storage::Memory(bytes) => bytes.len() as u64,
            Storage::File { length, .. } => *length,
        }
    }

    /// All of it.
    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        self.read(0..self.len())
    }

    /// Its articles, in order.
    pub fn iter(&self) -> impl Iterator<Item = Article> {
        self.articles().map_while(|article| Some(article.ok()?.0))
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        match &self.0 {
            Storage::Memory(bytes) => {
                let piece = bytes.get(range.start as usize..range.end as usize);
                piece.map(Cow::Borrowed).ok_or(io::ErrorKind::UnexpectedEof.into())
            }
            Storage::File { file, start, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut piece = vec![0; (range.end - range.start) as usize];
                file.seek(SeekFrom::Start(start + range.start))?;
                file.read_exact(&mut piece)?;
                Ok(piece.into())
            }
        }
    }

    fn chunks(&self) -> impl Iterator<Item = io::Result<Cow<'_, [u8]>>> {
        (0..self.len())
            .step_by(CHUNK_BYTES as usize)
            .map(|start| self.read(start..self.len().min(start + CHUNK_BYTES)))
    }

    pub(super) fn digest(&self) -> io::Result<u128> {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for chunk in self.chunks() {
            hasher.update(&chunk?);
        }
        Ok(hasher.digest128())
    }

    pub(super) fn article(&self, range: Range<u64>) -> Result<Article, Error> {
        serde_json::from_slice(&self.read(range)?).map_err(Error::internal)
    }

    /// Each article in order, with where it is.
    pub(super) fn articles(&self) -> impl Iterator<Item = Result<(Article, Range<u64>), Error>> {
        let mut chunks = self.chunks();
        let mut unread = Vec::new();
        let mut consumed = 0;
        let mut start = 0;
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            loop {
                consumed +=
                    io::BufRead::read_until(&mut &unread[consumed..], b'\n', &mut line).ok()?;
                if line.ends_with(b"\n") {
                    break;
                }
                match chunks.next() {
                    Some(Ok(chunk)) => (unread, consumed) = (chunk.into_owned(), 0),
                    Some(Err(error)) => return Some(Err(error.into())),
                    None if line.is_empty() => return None,
                    None => break,
                }
            }
            let range = start..start + line.len() as u64;
            start = range.end;
            Some(
                serde_json::from_slice(&line)
                    .map(|article| (article, range))
                    .map_err(Error::internal),
            )
        })
    }
}
