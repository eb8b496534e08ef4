// One shader serves every material and scene. Each pipeline fixes the features that it needs, and the driver then
// drops the code of the others.

import package::bindings::camera::camera;
import package::feature;

@id(0) override MATERIAL_FEATURES: u32 = 0u;
@id(1) override VIEW_FEATURES: u32 = feature::UNSPECIALIZED.y;

/// Whether any of these `feature` bits is on.
fn has(bits: vec2u) -> bool {
    let is_specialized = (VIEW_FEATURES & feature::UNSPECIALIZED.y) == 0u;
    let material_features = select(camera.features.x, MATERIAL_FEATURES, is_specialized);
    let view_features = VIEW_FEATURES | select(camera.features.y & ~feature::ALWAYS_FIXED.y, 0u, is_specialized);
    return ((material_features & bits.x) | (view_features & bits.y)) != 0u;
}
