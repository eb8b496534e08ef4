//! Keeps unsaved edits when the program must end without asking, and takes them up again at a later start.

use super::Workbench;
use super::files::unused_path;
use super::rescue_file::{NOTE, Rescue};
use crate::capture::{FileError, write_whole};
use crate::editor::EditError;
use std::path::{Path, PathBuf};

impl Workbench {
    /// Writes any unsaved edits to a new file in a folder, and returns that file.
    pub fn rescue_edits(&mut self, folder: &Path) -> Result<Option<PathBuf>, EditError> {
        if !self.has_unsaved_changes() {
            return Ok(None);
        }
        std::fs::create_dir_all(folder).map_err(|error| FileError::creating_folder(folder, error))?;
        let original = self.suggested_path();
        let original = std::path::absolute(&original).unwrap_or(original);
        let stem = original.file_stem().unwrap_or_default().to_string_lossy();
        let file = unused_path(|number| folder.join(format!("{stem}-unsaved-{number}.toml")));
        write_whole(&file, self.text_for(&file)?.as_bytes())?;
        write_whole(&file.with_extension(NOTE), original.to_string_lossy().as_bytes())?;
        self.drop_rescue(&file);
        Ok(Some(file))
    }

    /// The scene has just been opened from such a file.
    pub(super) fn take_up_rescue(&mut self) {
        self.files.rescue = Rescue::at(self.editor.source().path().into());
        self.editor.mark_unsaved();
    }

    /// The edits are now safe in `path`, so any file that they were taken up from can go.
    pub(super) fn drop_rescue(&mut self, path: &Path) {
        if let Some(rescue) = self.files.rescue.take().filter(|rescue| rescue.file != path) {
            self.report(rescue.delete());
        }
    }
}
