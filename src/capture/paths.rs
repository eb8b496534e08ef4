//! Finds the file that a path leads to, even if that does not exist yet.

use std::io;
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows. More mean that the links lead in a circle.
const MAX_LINKS: u32 = 40;

/// The absolute path, with no links and no `..`, that writing to `path` would reach once its folders exist.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    if path.exists() {
        // A pipe, such as the one behind `/dev/stdout`, has no other path.
        return Ok(path.canonicalize().unwrap_or_else(|_| path.into()));
    }
    let real = follow_links(&std::path::absolute(path)?, &mut 0)?;
    // Windows and macOS have several spellings of one folder. The part that exists gets the one that its files would.
    for folder in real.ancestors().skip(1) {
        if let (Ok(spelled), Ok(rest)) = (folder.canonicalize(), real.strip_prefix(folder)) {
            return Ok(rest.components().fold(spelled, |path, component| path.join(component)));
        }
    }
    Ok(real)
}

fn follow_links(absolute: &Path, links_followed: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if let Ok(target) = real.read_link() {
            *links_followed += 1;
            if *links_followed > MAX_LINKS {
                return Err(io::Error::other("its links lead in a circle"));
            }
            real.pop();
            real = follow_links(&real.join(target), links_followed)?;
        }
    }
    Ok(real)
}

#[cfg(test)]
mod tests {
    use super::real_path;

    #[test]
    fn a_file_has_the_same_real_path_before_and_after_it_is_made() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("frames").join("shot.png");
        let before = real_path(&path).unwrap();
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        std::fs::write(&path, "").unwrap();
        assert_eq!(real_path(&path).unwrap(), before);
    }
}
