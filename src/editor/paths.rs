//! Keeps a scene file's relative paths pointing at the same files when it is saved in another folder.

use super::document::{Document, set_whole_key};
use std::path::{Component, Path, PathBuf};
use toml_edit::visit_mut::{VisitMut, visit_table_like_mut};

const PATH_KEYS: [&str; 8] = ["heightmap", "base", "model", "map", "texture", "normal_map", "ies", "grid"];

struct Rebase([PathBuf; 2]);

/// `from` and `to` are scene files.
pub fn rebase(document: &mut Document, from: &Path, to: &Path) {
    if folder_of(from) != folder_of(to) {
        Rebase([folder_of(from), folder_of(to)]).visit_document_mut(&mut document.root);
    }
}

/// What a scene file must say to name another file.
pub fn name_from(scene_file: &Path, file: &Path) -> String {
    relative(&folder_of(file), file.file_name().unwrap_or_default().as_ref(), &folder_of(scene_file))
}

fn folder_of(file: &Path) -> PathBuf {
    let folder = std::path::absolute(file).unwrap_or_else(|_| file.into()).with_file_name("");
    // On Windows, std's `canonicalize` gives `\\?\C:\...`, which a scene file could not name.
    dunce::canonicalize(&folder).unwrap_or(folder)
}

impl VisitMut for Rebase {
    fn visit_table_like_mut(&mut self, table: &mut dyn toml_edit::TableLike) {
        for key in PATH_KEYS {
            let path = table.get(key).and_then(|item| item.as_str()).map(|name| PathBuf::from(name.replace('\\', "/")));
            // The names of built-in scenes, skies, stamps and generated grids have no ending.
            if let Some(path) = path.filter(|path| path.is_relative() && path.extension().is_some()) {
                set_whole_key(table, key, Some(relative(&self.0[0], &path, &self.0[1]).into()));
            }
        }
        visit_table_like_mut(self, table);
    }
}

/// The way from the folder `to` to a path that starts in the folder `from`. Across drives there is only the whole path.
fn relative(from: &Path, path: &Path, to: &Path) -> String {
    let climbs = path.components().take_while(|part| matches!(part, Component::ParentDir | Component::CurDir));
    let start =
        from.ancestors().nth(climbs.clone().filter(|part| *part == Component::ParentDir).count()).unwrap_or(from);
    let target: PathBuf = start.components().chain(path.components().skip(climbs.count())).collect();
    let shared = target.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return target.to_string_lossy().into();
    }
    let way = to.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared));
    way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
