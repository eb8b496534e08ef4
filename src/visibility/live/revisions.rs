/// Each count rises when its part of a live scene changes, so that whoever keeps a copy can tell that it is outdated.
///
/// A live scene's first three counts start at 1, so the default stands for a copy that holds nothing yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    /// Which meshes there are.
    pub meshes: u64,
    /// Which objects and materials there are.
    pub objects: u64,
    /// Which lights, decals and probes there are.
    pub volumes: u64,
    /// The ranges of the lights that were given none.
    pub ranges: u64,
    /// Whatever the models' clips change.
    pub pose: u64,
    /// One object was replaced.
    pub object_edits: u64,
    /// One material was replaced by one with other textures.
    pub texture_edits: u64,
    /// One light was replaced.
    pub light_edits: u64,
    /// One light was replaced by one that casts its shadow by other rules, or none.
    pub shadow_edits: u64,
}

impl Revisions {
    /// Whether every mesh, object, material, light, decal and probe has the same number in both states.
    pub fn has_same_items_as(&self, other: &Self) -> bool {
        self.meshes == other.meshes && self.objects == other.objects && self.volumes == other.volumes
    }
}
