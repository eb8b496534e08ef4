use super::CubeMaps;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::HDR_FORMAT;
use crate::render::shaders::SPLIT_SUM_TEXELS;
use crate::scene::Panorama;
use glam::{DVec3, UVec2, Vec2, Vec3};
use half::f16;
use std::f32::consts::{PI, TAU};

const LARGEST_HALF_FLOAT: f32 = 60_000.0;

/// The environment's map, divided by `scale` so that it fits in half floats.
#[derive(Debug)]
pub struct EnvironmentMaps {
    pub panorama: Texture,
    /// Not yet filled.
    pub cubes: CubeMaps,
    pub scale: f32,
    /// Over all directions, before the division.
    pub mean_radiance: Vec3,
}

impl EnvironmentMaps {
    pub fn new(gpu: &Gpu, map: Option<&Panorama>) -> Result<Self, GpuError> {
        let (size, texels) = map.map_or((UVec2::ONE, &[Vec3::ONE][..]), |map| (map.size(), map.texels()));
        let rows = texels.chunks(size.x as usize);
        let solid_angle = |row: usize| f64::from((PI * (row as f32 + 0.5) / size.y as f32).sin());
        let sum: DVec3 = rows
            .enumerate()
            .map(|(y, row)| solid_angle(y) * row.iter().map(|texel| texel.as_dvec3()).sum::<DVec3>())
            .sum();
        let mean_radiance = (sum / (f64::from(size.x) * (0..size.y as usize).map(solid_angle).sum::<f64>())).as_vec3();
        let peak = texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max);
        let scale = mean_radiance.max_element().max(peak / LARGEST_HALF_FLOAT).max(1e-20);

        let step = size.max_element().div_ceil(gpu.device.limits().max_texture_dimension_2d);
        let kept =
            texels.chunks(size.x as usize).step_by(step as usize).flat_map(|row| row.iter().step_by(step as usize));
        let stored: Vec<_> = kept.map(|&texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32)).collect();
        let panorama = TextureSpec::uploaded("panorama", (size + step - 1) / step, HDR_FORMAT).create(gpu)?;
        panorama.upload(gpu, 0, 0, &stored);
        let side = (size.x / 4).next_power_of_two().clamp(64, 256);
        Ok(Self { panorama, cubes: CubeMaps::new(gpu, map.iter().len() as u32, side)?, scale, mean_radiance })
    }
}

/// The specular lobe's albedo as `f0 * x + f90 * y`, and the sheen's in z, by `sqrt(n · v)` across and roughness down.
pub fn split_sum_table(gpu: &Gpu) -> Result<Texture, GpuError> {
    let squared_at = |index: u32| (index as f32 / (SPLIT_SUM_TEXELS - 1) as f32).powi(2);
    let texel = |i| {
        let (n_dot_v, alpha) = (squared_at(i % SPLIT_SUM_TEXELS).max(1e-3), squared_at(i / SPLIT_SUM_TEXELS));
        lobe_albedo(n_dot_v, alpha)
            .extend(sheen_albedo(n_dot_v, alpha.max(1e-3)))
            .extend(0.0)
            .to_array()
            .map(f16::from_f32)
    };
    let texels: Vec<_> = (0..SPLIT_SUM_TEXELS * SPLIT_SUM_TEXELS).map(texel).collect();
    let table = TextureSpec::uploaded("split-sum table", UVec2::splat(SPLIT_SUM_TEXELS), HDR_FORMAT).create(gpu)?;
    table.upload(gpu, 0, 0, &texels);
    Ok(table)
}

/// Integrates the sheen of brdf.wgsl by sampling its distribution along a golden-ratio spiral.
fn sheen_albedo(n_dot_v: f32, alpha: f32) -> f32 {
    const SAMPLES: u32 = 256;
    let to_eye = Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let sample = |i: u32| {
        let sin = ((i as f32 + 0.5) / SAMPLES as f32).powf(alpha / (2.0 * alpha + 1.0));
        let halfway = (Vec2::from_angle(TAU * 0.618_034 * i as f32) * sin).extend((1.0 - sin * sin).sqrt().max(1e-4));
        let v_dot_h = to_eye.dot(halfway).max(0.0);
        let n_dot_l = (2.0 * v_dot_h * halfway.z - n_dot_v).max(0.0);
        n_dot_l * v_dot_h / (halfway.z * (n_dot_l + n_dot_v - n_dot_l * n_dot_v))
    };
    ((0..SAMPLES).map(sample).sum::<f32>() / SAMPLES as f32).min(1.0)
}

/// Integrates the BRDF by sampling the GGX distribution along a golden-ratio spiral.
fn lobe_albedo(n_dot_v: f32, alpha: f32) -> Vec2 {
    const SAMPLES: u32 = 256;
    let (to_eye, alpha_squared) = (Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v), alpha * alpha);
    let masking = |cos: f32| (alpha_squared + (1.0 - alpha_squared) * cos * cos).sqrt();
    let sample = |i: u32| {
        let u = (i as f32 + 0.5) / SAMPLES as f32;
        let cos_squared = (1.0 - u) / (1.0 - u + alpha_squared * u);
        let halfway =
            (Vec2::from_angle(TAU * 0.618_034 * i as f32) * (1.0 - cos_squared).sqrt()).extend(cos_squared.sqrt());
        let v_dot_h = to_eye.dot(halfway).max(0.0);
        let n_dot_l = (2.0 * v_dot_h * halfway.z - n_dot_v).max(0.0);
        let weight = 2.0 * n_dot_l * v_dot_h
            / (halfway.z * (n_dot_l * masking(n_dot_v) + n_dot_v * masking(n_dot_l))).max(1e-12);
        let schlick = (1.0 - v_dot_h).powi(5);
        weight * Vec2::new(1.0 - schlick, schlick)
    };
    let albedo = (0..SAMPLES).map(sample).sum::<Vec2>() / SAMPLES as f32;
    // Sampling noise must not create light.
    albedo / albedo.element_sum().max(1.0)
}
