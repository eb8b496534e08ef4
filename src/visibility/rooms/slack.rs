//! Shading sometimes happens at points that cannot be seen. This says how far those are from one that can.

use crate::geometry::View;
use crate::scene::Settings;
use crate::visibility::VolumeKind;
use glam::{UVec2, Vec3, Vec4};

/// With MSAA a triangle is shaded at the pixel's centre even if that is off it, up to a fifth of its distance away.
const MSAA_SHARE_OF_DISTANCE: f32 = 0.25;
/// A pixel blends the four columns of fog around it, and each of those is blurred with the next.
const FOG_COLUMNS_ASIDE: f32 = 2.3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Slack {
    eye: Vec3,
    share_of_distance: f32,
    fog: Fog,
}

#[derive(Clone, Copy, Debug, Default)]
enum Fog {
    #[default]
    None,
    /// Its cells might be of any size.
    Unmeasured(View),
    Measured {
        near: f32,
        /// Sideways: a fixed length, and one for each metre of distance.
        aside: [f32; 2],
        /// Along a ray, for each root of a metre. Slices thicken with the root of their depth.
        along: f32,
    },
}

impl Slack {
    pub fn new(view: &View, settings: &Settings) -> Self {
        Self {
            eye: view.eye,
            share_of_distance: if settings.msaa > 1 { MSAA_SHARE_OF_DISTANCE } else { 0.0 },
            fog: if settings.fog_density > 0.0 { Fog::Unmeasured(*view) } else { Fog::None },
        }
    }

    pub fn measure_fog(&mut self, columns: UVec2, slices: u32, far: f32) {
        if let Fog::Unmeasured(view) = self.fog {
            let aside = FOG_COLUMNS_ASIDE * (2.0 * view.half_extent / columns.as_vec2()).max_element();
            let (aside, ray_per_depth) = if view.orthographic {
                ([aside, 0.0], 1.0)
            } else {
                ([0.0, aside], view.half_extent.extend(1.0).length())
            };
            let along = ray_per_depth * (far - view.near).sqrt() / slices as f32;
            self.fog = Fog::Measured { near: view.near, aside, along };
        }
    }

    /// For the points in a ball. Infinite if there is no telling.
    pub fn metres(&self, kind: VolumeKind, ball: Vec4) -> f32 {
        let farthest = self.eye.distance(ball.truncate()) + ball.w;
        let for_fog = match self.fog {
            Fog::Unmeasured(_) if kind == VolumeKind::Light => f32::INFINITY,
            Fog::Measured { near, aside, along } if kind == VolumeKind::Light => {
                aside[0] + aside[1] * farthest + along * (farthest - near).max(0.0).sqrt()
            }
            _ => 0.0,
        };
        for_fog * (1.0 + self.share_of_distance) + self.share_of_distance * farthest
    }
}
