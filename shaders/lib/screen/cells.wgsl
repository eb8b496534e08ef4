// What the cones of one cell of the picture have gathered. It is stored in three layers, with a fourth in the history.

import package::bindings::screen::{destination, source};
import package::lib::color::{MAX_STORED_RADIANCE, clamp_radiance};

/// A cell's geometric normal, and the root of the depth buffer's value. Only cones.wgsl reads and writes this.
const GEOMETRY_LAYER: u32 = 3u;

/// Radiance is exposed.
struct Gathered {
    /// The mean radiance around the normal, and in `w` the mean albedo of what no voxel has the light of.
    diffuse: vec4f,
    /// The mean radiance of the surfaces in the specular lobe, and in `w` the sky's share of that lobe.
    specular: vec4f,
    /// How the brightness of `diffuse` changes as the normal tilts, which lets normal maps show. In `w`, how many frames
    /// have been gathered.
    slope: vec4f,
}

fn load_gathered(cell: vec2i) -> Gathered {
    return Gathered(textureLoad(source, cell, 0, 0), textureLoad(source, cell, 1, 0), textureLoad(source, cell, 2, 0));
}

fn store_gathered(cell: vec2i, gathered: Gathered) {
    textureStore(destination, cell, 0, vec4f(clamp_radiance(gathered.diffuse.rgb), saturate(gathered.diffuse.w)));
    textureStore(destination, cell, 1, vec4f(clamp_radiance(gathered.specular.rgb), saturate(gathered.specular.w)));
    textureStore(destination, cell, 2, clamp(gathered.slope, vec4f(-MAX_STORED_RADIANCE), vec4f(MAX_STORED_RADIANCE)));
}

/// The first plus the second times a weight. The specular part has a weight of its own.
fn add_weighted(sum: Gathered, other: Gathered, weight: f32, specular_weight: f32) -> Gathered {
    return Gathered(sum.diffuse + weight * other.diffuse, sum.specular + specular_weight * other.specular, sum.slope + weight * other.slope);
}

fn scaled(gathered: Gathered, factor: f32, specular_factor: f32) -> Gathered {
    return add_weighted(Gathered(), gathered, factor, specular_factor);
}
