//! Reads the fields of an OpenVDB file one after another, and can copy them as it goes.

use crate::import::error::Fault;
use std::io::{BufReader, Read, Seek, SeekFrom};

/// Far longer than the name of any real grid, type or key.
const MAX_NAME_BYTES: u32 = 1 << 12;

pub struct Stream {
    file: BufReader<std::fs::File>,
    offset: u64,
    /// All that has been read with the methods named `copy`.
    pub copied: Vec<u8>,
}

impl Stream {
    pub fn new(file: std::fs::File) -> Self {
        Self { file: BufReader::new(file), offset: 0, copied: Vec::new() }
    }

    pub fn fault(&self, problem: impl ToString) -> Fault {
        Fault::new(format!("byte {}", self.offset), problem)
    }

    pub fn require(&self, holds: bool, what: &str) -> Result<(), Fault> {
        if holds { Ok(()) } else { Err(self.fault(format!("{what} is damaged; get a whole copy of the file"))) }
    }

    pub fn seek_to(&mut self, offset: u64) -> Result<(), Fault> {
        self.file.seek(SeekFrom::Start(offset)).map_err(|error| self.fault(error))?;
        self.offset = offset;
        Ok(())
    }

    pub fn skip(&mut self, count: u64) -> Result<(), Fault> {
        self.seek_to(self.offset + count)
    }

    /// The caller must have bounded the count.
    pub fn bytes(&mut self, count: usize) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; count];
        self.fill(&mut bytes)?;
        Ok(bytes)
    }

    pub fn word(&mut self) -> Result<u32, Fault> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn long(&mut self) -> Result<i64, Fault> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn name(&mut self) -> Result<String, Fault> {
        let length = self.word()?;
        self.require(length <= MAX_NAME_BYTES, "the length of a name")?;
        Ok(String::from_utf8_lossy(&self.bytes(length as usize)?).into())
    }

    pub fn copy(&mut self, count: usize) -> Result<Vec<u8>, Fault> {
        let bytes = self.bytes(count)?;
        self.copied.extend(&bytes);
        Ok(bytes)
    }

    pub fn copy_word(&mut self) -> Result<u32, Fault> {
        let word = self.word()?;
        self.copied.extend(word.to_le_bytes());
        Ok(word)
    }

    /// Returns how many of its bits are set.
    pub fn copy_mask(&mut self, bit_count: usize) -> Result<usize, Fault> {
        Ok(self.copy(bit_count / 8)?.iter().map(|byte| byte.count_ones() as usize).sum())
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.fill(&mut bytes)?;
        Ok(bytes)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Fault> {
        self.file.read_exact(bytes).map_err(|_| self.fault("the file ends too soon; get a whole copy of it"))?;
        self.offset += bytes.len() as u64;
        Ok(())
    }
}
