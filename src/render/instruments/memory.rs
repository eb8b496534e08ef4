//! Where the device's memory goes, counted from the sizes of the buffers and textures. Drivers add some padding.

use crate::render::Renderer;

impl Renderer {
    /// Bytes on the device, by what they are for.
    pub(crate) fn memory_bytes(&self) -> [(&'static str, u64); 7] {
        let world = &self.world;
        [
            ("meshes", world.meshes.bytes()),
            ("materials", world.materials.bytes()),
            ("lights and decals", world.volumes.bytes()),
            ("shadows", world.shadows.bytes()),
            (
                "probes and sky",
                world.probes.bytes() + world.environment.cubes.bytes() + world.environment.panorama.bytes(),
            ),
            ("cluster lists", self.main_view.list_bytes()),
            (
                "pictures",
                self.main_view.picture_bytes()
                    + self.bloom_levels.iter().flatten().map(|level| level.bytes()).sum::<u64>(),
            ),
        ]
    }
}
