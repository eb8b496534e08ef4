//! Keeps the driver's compiled pipelines in a file from one run to the next.
//!
//! ```text
//! | CRC-32 of the data : 4 bytes | the data, as wgpu gave it |
//! ```
//!
//! A cache only saves time. So a file that cannot be read or written is no error, and a damaged one counts as empty.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A driver's cache only ever grows. One that has grown past this is deleted, and the next run starts afresh.
const MAX_DATA_BYTES: usize = 64 << 20;
const CHECKSUM_BYTES: usize = size_of::<u32>();

/// Dropping it writes the file, if there is anything new.
#[derive(Debug)]
pub struct CacheFile {
    path: PathBuf,
    cache: wgpu::PipelineCache,
    /// Of the data that the file held when it was opened.
    old_checksum: Option<u32>,
}

impl CacheFile {
    /// None if the device has no pipeline cache.
    pub fn open(adapter: &wgpu::Adapter, device: &wgpu::Device, folder: &Path) -> Option<Self> {
        if !device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return None;
        }
        let path = folder.join(wgpu::util::pipeline_cache_key(&adapter.get_info())?);
        let data = read(&path);
        let cache = create_cache(device, data.as_deref()).or_else(|| create_cache(device, None))?;
        Some(Self { path, cache, old_checksum: data.as_deref().map(crc32fast::hash) })
    }

    pub fn cache(&self) -> &wgpu::PipelineCache {
        &self.cache
    }
}

impl Drop for CacheFile {
    fn drop(&mut self) {
        // A lost device gives no data.
        if let Some(data) = self.cache.get_data()
            && self.old_checksum != Some(crc32fast::hash(&data))
        {
            write(&self.path, &data).ok();
        }
    }
}

/// None if the device refuses, as it does with the data of another device.
#[expect(unsafe_code, reason = "wgpu has no safe way to make a pipeline cache")]
fn create_cache(device: &wgpu::Device, data: Option<&[u8]>) -> Option<wgpu::PipelineCache> {
    let descriptor = wgpu::PipelineCacheDescriptor { label: Some("froxel"), data, fallback: true };
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    // SAFETY: the driver trusts the data, so it must be what `get_data` once returned. Only `write` makes these files,
    // and `read` has compared the checksum, which wgpu does not do. wgpu itself checks the device and the driver's
    // version. Whoever could forge the file can already write the user's other files, and the driver's own cache.
    let cache = unsafe { device.create_pipeline_cache(&descriptor) };
    pollster::block_on(scope.pop()).is_none().then_some(cache)
}

/// None unless the file is there, and is as it was written.
fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).ok()?;
    file.take((CHECKSUM_BYTES + MAX_DATA_BYTES) as u64).read_to_end(&mut bytes).ok()?;
    let (checksum, data) = bytes.split_first_chunk()?;
    (u32::from_le_bytes(*checksum) == crc32fast::hash(data)).then(|| data.to_vec())
}

/// The file is replaced in one step, so another run never reads half of it.
fn write(path: &Path, data: &[u8]) -> io::Result<()> {
    if data.len() > MAX_DATA_BYTES {
        return std::fs::remove_file(path);
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&crc32fast::hash(data).to_le_bytes())?;
    file.write_all(data)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_and_no_flipped_bit_gets_past_the_checksum() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new folder/cache");
        let data = b"what a driver compiled";
        assert_eq!(read(&path), None);
        write(&path, data).unwrap();
        assert_eq!(read(&path).unwrap(), data);

        let whole = std::fs::read(&path).unwrap();
        for position in 0..whole.len() {
            std::fs::write(&path, &whole[..position]).unwrap();
            assert_eq!(read(&path), None, "cut at {position}");
            let mut damaged = whole.clone();
            damaged[position] ^= 4;
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(read(&path), None, "flipped at {position}");
        }
    }

    #[test]
    fn a_cache_that_outgrows_its_bound_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache");
        write(&path, b"small").unwrap();
        write(&path, &vec![0; MAX_DATA_BYTES + 1]).unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
