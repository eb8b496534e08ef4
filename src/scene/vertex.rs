use glam::{DVec3, Vec2, Vec3};

/// A corner of a triangle, in its mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Its place.
    pub position: Vec3,
    /// Points out of the front.
    pub normal: Vec3,
    /// The direction in which u grows, and the handedness in the last component. All zero when there is none.
    pub tangent: [f32; 4],
    /// Two sets of texture coordinates, with (0, 0) at an image's top left.
    pub uv: [Vec2; 2],
    /// Multiplies the base colour; 65,535 is one.
    pub color: [u16; 4],
}

impl Vertex {
    /// On the GPU, positions have a buffer of their own, so that depth passes and rays read nothing else.
    #[cfg(feature = "render")]
    pub(crate) const POSITION_BYTES: usize = size_of::<Vec3>();
    /// All that follows the position.
    #[cfg(feature = "render")]
    pub(crate) const ATTRIBUTE_BYTES: usize = size_of::<Self>() - Self::POSITION_BYTES;

    /// A white vertex with no tangent.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, tangent: [0.0; 4], uv: [uv; 2], color: [u16::MAX; 4] }
    }
}

/// Gives each three corners the normal of their triangle.
pub(crate) fn shade_flat(corners: &mut [Vertex]) {
    for triangle in corners.as_chunks_mut::<3>().0 {
        let [a, b, c] = triangle.each_ref().map(|corner| corner.position.as_dvec3());
        let normal = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
        triangle.iter_mut().for_each(|corner| corner.normal = normal);
    }
}
