//! Unsaved edits that an earlier run has left: a whole scene file, and beside it a note of where the scene itself is.

use std::path::{Path, PathBuf};

/// The ending of the note.
pub const NOTE: &str = "origin";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rescue {
    pub file: PathBuf,
    /// The scene file that was being edited, which may never have been saved.
    pub original: PathBuf,
}

impl Rescue {
    /// Those in a folder, in the order of their names.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut rescues: Vec<_> =
            files.filter(|file| file.extension() == Some("toml".as_ref())).filter_map(Self::at).collect();
        rescues.sort_by(|a, b| a.file.cmp(&b.file));
        rescues
    }

    /// None for a file that has no note, and so is not ours to offer or to delete.
    pub(super) fn at(file: PathBuf) -> Option<Self> {
        let original = std::fs::read_to_string(file.with_extension(NOTE)).ok()?.into();
        Some(Self { file, original })
    }

    pub fn delete(&self) -> std::io::Result<()> {
        std::fs::remove_file(&self.file)?;
        std::fs::remove_file(self.file.with_extension(NOTE))
    }
}
