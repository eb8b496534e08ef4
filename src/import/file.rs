//! A file to be read, whether it is on disk or the caller has supplied its bytes.

use super::error::{Fault, ImportError};
use super::limits;
use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct File<'a> {
    path: PathBuf,
    /// None for a file on disk.
    supplied_bytes: Option<&'a [u8]>,
}

impl<'a> File<'a> {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), supplied_bytes: None }
    }

    pub fn in_memory(name: &str, bytes: &'a [u8]) -> Self {
        Self { path: name.into(), supplied_bytes: Some(bytes) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The ending of its name, in lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Known without reading the file. Zero if it cannot be read.
    pub fn size_bytes(&self) -> u64 {
        self.measure().unwrap_or(0)
    }

    /// Refuses a file that is past the limit for its kind.
    pub fn read(&self) -> Result<Cow<'a, [u8]>, ImportError> {
        self.read_part(0..u64::MAX)
    }

    /// As [`File::read`], for only some of its bytes. There are fewer where the file ends sooner.
    pub fn read_part(&self, range: Range<u64>) -> Result<Cow<'a, [u8]>, ImportError> {
        self.read_within_limit(range).map_err(|source| ImportError::Unreadable { path: self.path.clone(), source })
    }

    /// Shows `look` a part of the file piece by piece, until it finds a fault. A failure to read is left for
    /// [`File::read`].
    pub fn scan(&self, range: Range<u64>, mut look: impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        const PIECE_BYTES: u64 = 1 << 18;
        for start in range.clone().step_by(PIECE_BYTES as usize) {
            let Ok(piece) = self.read_part(start..range.end.min(start + PIECE_BYTES)) else { break };
            look(&piece)?;
        }
        Ok(())
    }

    fn checked_size(&self) -> io::Result<u64> {
        let limit = match self.extension().as_str() {
            "toml" | "mtl" => limits::TEXT_FILE_BYTES,
            _ => limits::FILE_BYTES,
        };
        let size = self.measure()?;
        limits::check(size, "bytes", limit).map_err(io::Error::other)?;
        Ok(size)
    }

    fn read_within_limit(&self, range: Range<u64>) -> io::Result<Cow<'a, [u8]>> {
        let end = range.end.min(self.checked_size()?);
        let start = range.start.min(end);
        if let Some(bytes) = self.supplied_bytes {
            return Ok(Cow::Borrowed(&bytes[start as usize..end as usize]));
        }
        let mut file = std::fs::File::open(&self.path)?;
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact((end - start) as usize)?;
        file.take(end - start).read_to_end(&mut bytes)?;
        Ok(Cow::Owned(bytes))
    }

    fn measure(&self) -> io::Result<u64> {
        if let Some(bytes) = self.supplied_bytes {
            return Ok(bytes.len() as u64);
        }
        let metadata = std::fs::metadata(&self.path)?;
        // A device or a pipe might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(metadata.len())
    }
}

/// The bytes of a buffer or an image: inside the model, or in a file of their own that has not been read yet.
pub enum Blob<'a> {
    Embedded(Cow<'a, [u8]>),
    External(File<'a>),
    /// These bytes of the model's own file, not read yet.
    Chunk(File<'a>, Range<u64>),
}

impl<'a> Blob<'a> {
    /// What reading it adds to the memory in use. The model's own file has a limit of its own, and does not count.
    pub fn unread_bytes(&self) -> u64 {
        match self {
            Self::Embedded(_) | Self::Chunk(..) => 0,
            Self::External(file) => file.size_bytes(),
        }
    }

    pub fn read(self) -> Result<Cow<'a, [u8]>, String> {
        match self {
            Self::Embedded(bytes) => Ok(bytes),
            Self::External(file) => file.read().map_err(|error| error.to_string()),
            Self::Chunk(file, range) => file.read_part(range).map_err(|error| error.to_string()),
        }
    }
}
