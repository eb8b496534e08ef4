//! What the caller of a load may choose.

/// How to load.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct LoadOptions<'a> {
    /// Called from any thread with the number of a model's images decoded so far, and the total.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Lets a model on disk name files outside its own folder.
    pub allow_outside_files: bool,
    /// Which of a bare glTF model's scenes to take, by number or by name. Otherwise the file decides. With any
    /// other file it gets a warning.
    pub scene: Option<&'a str>,
    /// Which of a bare glTF model's material variants to take, by name or by number. Otherwise it has its plain
    /// materials. With any other file, or a variant that the model lacks, the load fails.
    pub variant: Option<&'a str>,
    /// Refuses models that together would take more memory than this when decoded. The default is 8 GiB.
    pub decoded_bytes_limit: Option<u64>,
    /// Measures the scene from a point near its model, if that is far from the file's origin, as one in survey
    /// coordinates is. [`Scene::origin`](crate::scene::Scene::origin) gives the point. Otherwise all positions are the
    /// file's own, rounded to `f32`.
    pub move_origin: bool,
    /// Where the scene will be seen from, in the file's coordinates, if not from its own tour or camera. With
    /// `move_origin`, the origin is chosen to be near it.
    pub eye: Option<glam::DVec3>,
}

/// What to take of one glTF file, each by name or by number.
#[derive(Clone, Copy, Default)]
pub struct ModelChoice<'a> {
    pub scene: Option<&'a str>,
    pub variant: Option<&'a str>,
}
