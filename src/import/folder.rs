//! Finds the files that a model names, without leaving its folder.

use std::path::{Component, Path, PathBuf};

pub struct Folder {
    path: PathBuf,
    model_stem: String,
    allow_outside_files: bool,
    /// Every file that was found or looked for.
    pub sought: Vec<PathBuf>,
}

impl Folder {
    pub fn of(model: &Path, allow_outside_files: bool) -> Self {
        let model_stem = model.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { path: model.with_file_name(""), model_stem, allow_outside_files, sought: Vec::new() }
    }

    pub fn model_with_extension(&self, extension: &str) -> String {
        format!("{}.{extension}", self.model_stem)
    }

    /// The first of a name's spellings that is a file.
    ///
    /// Names come from other machines, so backslashes separate, letter case may differ, and a path that leads nowhere
    /// is tried again without its leading folders.
    pub fn find(&mut self, spellings: &[&str]) -> Result<PathBuf, String> {
        let names: Vec<_> = spellings.iter().map(|name| name.replace('\\', "/")).collect();
        let remote =
            || format!("`{}` is not a file beside the model, and nothing is fetched from a network", spellings[0]);
        // A single letter is a drive.
        if names.iter().any(|name| name.find("://").is_some_and(|scheme_length| scheme_length > 1)) {
            return Err(remote());
        }
        // On Windows, even looking for a share's file would use the network.
        let as_written = names.iter().map(String::as_str).filter(|name| !name.starts_with("//"));
        let shortened = names[0].rmatch_indices('/').take(4).map(|(slash, _)| &names[0][slash + 1..]);
        let shortened: Vec<_> = shortened.filter(|tail| stays_inside(Path::new(tail))).collect();
        let found = as_written.chain(shortened.into_iter().rev()).find_map(|name| self.in_any_case(Path::new(name)));
        if found.is_none() && names[0].starts_with("//") {
            return Err(remote());
        }
        let is_inside = found.as_ref().map_or_else(|| stays_inside(Path::new(&names[0])), |path| self.holds(path));
        if !is_inside && !self.allow_outside_files {
            let problem = "is outside the model's folder; pass --allow-outside-files to read it";
            return Err(format!("`{}` {problem}", spellings[0]));
        }
        let path = found.clone().unwrap_or_else(|| self.path.join(&names[0]));
        let missing = format!("cannot read {}: there is no such file", path.display());
        self.sought.push(path);
        found.ok_or(missing)
    }

    fn in_any_case(&self, name: &Path) -> Option<PathBuf> {
        let step = |folder: PathBuf, component: Component| {
            let exact = folder.join(component);
            if exact.exists() {
                return Some(exact);
            }
            let wanted = component.as_os_str().to_string_lossy().to_lowercase();
            let entries = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
            entries.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min().map(|name| folder.join(name))
        };
        name.components().try_fold(self.path.clone(), step).filter(|path| path.is_file())
    }

    /// Goes by where links lead.
    fn holds(&self, file: &Path) -> bool {
        let folder = Path::new(".").join(&self.path).canonicalize();
        folder.is_ok_and(|folder| file.canonicalize().is_ok_and(|file| file.starts_with(folder)))
    }
}

fn stays_inside(relative: &Path) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    relative.components().try_fold(0, step).is_some()
}
