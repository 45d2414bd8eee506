//! Opening files: read-only, never waiting on a FIFO, decompressed where the name says so.

use std::borrow::Cow;
use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

/// The most that is read into memory as one document.
const DOCUMENT_LIMIT: u64 = 512 << 20;
/// A compressed file may grow to this many times its size, plus `EXPANSION_ALLOWANCE`. Transcripts reach about 20.
const EXPANSION_LIMIT: u64 = 1000;
const EXPANSION_ALLOWANCE: u64 = 256 << 20;

/// A file, read by position.
pub enum Input {
    /// Read by position, so that threads can share one handle.
    Plain(Arc<File>),
    Compressed {
        stream: Box<dyn Read + Send>,
        limit: u64,
    },
}

impl Input {
    /// Also gives the size on disk.
    pub fn open(path: &Path) -> io::Result<(Input, u64)> {
        let (file, bytes) = open(path)?;
        let limit = bytes.saturating_mul(EXPANSION_LIMIT).saturating_add(EXPANSION_ALLOWANCE);
        let input = match path.extension().and_then(|extension| extension.to_str()) {
            Some("zst") => Input::Compressed { stream: Box::new(zstd::Decoder::new(file)?), limit },
            Some("gz") => Input::Compressed { stream: Box::new(flate2::read::MultiGzDecoder::new(file)), limit },
            _ => Input::Plain(Arc::new(file)),
        };
        Ok((input, bytes))
    }

    pub fn is_compressed(&self) -> bool {
        matches!(self, Input::Compressed { .. })
    }

    /// For a compressed file, `position` must be where the last read ended.
    pub fn read_at(&mut self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        match self {
            #[cfg(unix)]
            Input::Plain(file) => std::os::unix::fs::FileExt::read_at(&**file, buffer, position),
            #[cfg(windows)]
            Input::Plain(file) => std::os::windows::fs::FileExt::seek_read(&**file, buffer, position),
            Input::Compressed { limit, .. } if position > *limit => {
                Err(io::Error::other(format!("it expands past the limit of {EXPANSION_LIMIT} times its size")))
            }
            Input::Compressed { stream, .. } => stream.read(buffer),
        }
    }
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, bytes) = open(path)?;
    if bytes > DOCUMENT_LIMIT {
        return Err(io::Error::other(format!("it is over the limit of {} MB for one document", DOCUMENT_LIMIT >> 20)));
    }
    let mut content = Vec::with_capacity(bytes as usize);
    file.take(DOCUMENT_LIMIT).read_to_end(&mut content)?;
    Ok(content)
}

pub fn read_start(path: &Path, bytes: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(bytes);
    open(path)?.0.take(bytes as u64).read_to_end(&mut start)?;
    Ok(start)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = read_bytes(path)?;
    match encoding_rs::UTF_8.decode(&bytes).0 {
        // A large document is not held twice.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(io::Error::other),
        text => Ok(text.into_owned()),
    }
}

fn open(path: &Path) -> io::Result<(File, u64)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, metadata.len()))
}
