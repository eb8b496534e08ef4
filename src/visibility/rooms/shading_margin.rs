//! With MSAA and with fog, shading happens at some points that cannot be seen, such as just behind a wall. A light
//! that reaches only those points still changes the picture, so portal culling grows each volume by a margin.

use crate::geometry::View;
use crate::scene::Settings;
use crate::visibility::VolumeKind;
use glam::{UVec2, Vec3, Vec4};
use std::ops::Range;

/// With MSAA a triangle is shaded at the pixel's centre, even if it covers only another sample of that pixel. The
/// shaded point is then off the triangle, by up to a fifth of its distance from the eye.
const MSAA_SHARE_OF_DISTANCE: f32 = 0.25;
/// How many columns of fog cells to the side can affect a pixel. It blends the four columns around it, and each of
/// those is blurred with its neighbours. A narrow beam is tested anywhere within a cell.
const FOG_COLUMNS_SIDEWAYS: f32 = 3.0;

/// How far from a visible point a point that is shaded can be.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShadingMargin {
    eye: Vec3,
    /// The margin for MSAA, as a share of the distance from the eye; zero without MSAA.
    msaa_share: f32,
    fog: Fog,
}

#[derive(Clone, Copy, Debug, Default)]
enum Fog {
    #[default]
    None,
    /// There is fog in this view, but the size of its cells has not been given.
    Unmeasured(View),
    Measured(FogMargin),
}

/// How far the fog cells that affect a pixel reach, from a point that the pixel sees.
#[derive(Clone, Copy, Debug)]
struct FogMargin {
    near: f32,
    /// The reach to the side in an orthographic view, whose columns have one width.
    sideways_metres: f32,
    /// The reach to the side in perspective, for each metre from the eye.
    sideways_per_metre: f32,
    /// The reach along the ray, to be multiplied by the square root of the depth past `near`. Fog slices are spaced
    /// quadratically, so that is how they thicken.
    along_per_root_metre: f32,
}

impl FogMargin {
    fn metres_at(&self, distance: f32) -> f32 {
        let sideways = self.sideways_metres + self.sideways_per_metre * distance;
        sideways + self.along_per_root_metre * (distance - self.near).max(0.0).sqrt()
    }
}

impl ShadingMargin {
    pub fn new(view: &View, settings: &Settings) -> Self {
        Self {
            eye: view.eye,
            msaa_share: if settings.msaa > 1 { MSAA_SHARE_OF_DISTANCE } else { 0.0 },
            fog: if settings.fog_density > 0.0 { Fog::Unmeasured(*view) } else { Fog::None },
        }
    }

    /// Takes the size of the fog's grid, and the depths that it spans. It does nothing if there is no fog.
    pub fn measure_fog(&mut self, columns: UVec2, slices: u32, depths: Range<f32>) {
        let Fog::Unmeasured(view) = self.fog else { return };
        let column_width = (2.0 * view.half_extent / columns.as_vec2()).max_element();
        let sideways = FOG_COLUMNS_SIDEWAYS * column_width;
        // The ray through a corner of the picture is the longest for its depth.
        let ray_per_depth = if view.orthographic { 1.0 } else { view.half_extent.extend(1.0).length() };
        self.fog = Fog::Measured(FogMargin {
            near: depths.start,
            sideways_metres: if view.orthographic { sideways } else { 0.0 },
            sideways_per_metre: if view.orthographic { 0.0 } else { sideways },
            along_per_root_metre: 2.0 * ray_per_depth * (depths.end - depths.start).sqrt() / slices as f32,
        });
    }

    /// The margin for a volume with this bounding sphere, given as `(centre, radius)`.
    ///
    /// Only lights affect fog. A light's margin is infinite while there is fog that has not been measured.
    pub fn metres(&self, kind: VolumeKind, sphere: Vec4) -> f32 {
        let farthest = self.eye.distance(sphere.truncate()) + sphere.w;
        let for_fog = match &self.fog {
            Fog::Unmeasured(_) if kind == VolumeKind::Light => f32::INFINITY,
            Fog::Measured(fog) if kind == VolumeKind::Light => fog.metres_at(farthest),
            _ => 0.0,
        };
        for_fog * (1.0 + self.msaa_share) + self.msaa_share * farthest
    }
}
