//! The split-sum table: how much light the specular lobe and the sheen reflect in all, by view angle and roughness.

use crate::render::interface::constants::TABLE_SIDE;
use glam::{Vec2, Vec3};
use half::f16;
use std::f32::consts::TAU;
use std::sync::LazyLock;

const SAMPLES: u32 = 256;

/// `sqrt(n · v)` runs across it and roughness down it. The GGX lobe reflects `f0 * red + f90 * green`, and the sheen
/// reflects `blue`.
pub fn table() -> &'static [[f16; 4]] {
    static TABLE: LazyLock<Vec<[f16; 4]>> = LazyLock::new(|| {
        let squared_at = |index: u32| (index as f32 / (TABLE_SIDE - 1) as f32).powi(2);
        let texel = |index: u32| {
            let n_dot_v = squared_at(index % TABLE_SIDE).max(1e-3);
            let alpha = squared_at(index / TABLE_SIDE);
            let ggx = ggx_albedo(n_dot_v, alpha);
            [ggx.x, ggx.y, sheen_albedo(n_dot_v, alpha.max(1e-3)), 0.0].map(f16::from_f32)
        };
        (0..TABLE_SIDE * TABLE_SIDE).map(texel).collect()
    });
    &TABLE
}

/// Evenly spaced between 0 and 1.
fn stratified(sample: u32) -> f32 {
    (sample as f32 + 0.5) / SAMPLES as f32
}

/// Each sample turns from the last by the golden ratio of a circle, which spreads any number of them evenly.
fn azimuth(sample: u32) -> Vec2 {
    Vec2::from_angle(TAU * 0.618_034 * sample as f32)
}

/// The normal is +Z.
fn to_eye(n_dot_v: f32) -> Vec3 {
    Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v)
}

/// Integrates `ggx_specular` of lib/brdf.wgsl by importance sampling. Returns the factors of f0 and of f90.
fn ggx_albedo(n_dot_v: f32, alpha: f32) -> Vec2 {
    let alpha_squared = alpha * alpha;
    let masking = |cos: f32| (alpha_squared + (1.0 - alpha_squared) * cos * cos).sqrt();
    let estimate = |sample: u32| {
        let u = stratified(sample);
        let cos_squared = (1.0 - u) / (1.0 - u + alpha_squared * u);
        let halfway = (azimuth(sample) * (1.0 - cos_squared).sqrt()).extend(cos_squared.sqrt());
        let v_dot_h = to_eye(n_dot_v).dot(halfway).max(0.0);
        let n_dot_l = (2.0 * v_dot_h * halfway.z - n_dot_v).max(0.0);
        // The distribution cancels against the density of the samples, which leaves the visibility.
        let both_maskings = n_dot_l * masking(n_dot_v) + n_dot_v * masking(n_dot_l);
        let weight = 2.0 * n_dot_l * v_dot_h / (halfway.z * both_maskings).max(1e-12);
        let schlick = (1.0 - v_dot_h).powi(5);
        weight * Vec2::new(1.0 - schlick, schlick)
    };
    let albedo = (0..SAMPLES).map(estimate).sum::<Vec2>() / SAMPLES as f32;
    // Sampling noise must not create light.
    albedo / albedo.element_sum().max(1.0)
}

/// Integrates `charlie_sheen` of lib/brdf.wgsl by importance sampling.
fn sheen_albedo(n_dot_v: f32, alpha: f32) -> f32 {
    let estimate = |sample: u32| {
        let sin = stratified(sample).powf(alpha / (2.0 * alpha + 1.0));
        let halfway = (azimuth(sample) * sin).extend((1.0 - sin * sin).sqrt().max(1e-4));
        let v_dot_h = to_eye(n_dot_v).dot(halfway).max(0.0);
        let n_dot_l = (2.0 * v_dot_h * halfway.z - n_dot_v).max(0.0);
        n_dot_l * v_dot_h / (halfway.z * (n_dot_l + n_dot_v - n_dot_l * n_dot_v))
    };
    ((0..SAMPLES).map(estimate).sum::<f32>() / SAMPLES as f32).min(1.0)
}
