//! Measures how far a picture's light is from the truth.

use crate::render::{RenderError, Renderer};
use glam::{DVec3, UVec2, Vec4};
use std::fmt;

/// Blocks of this many pixels each way are compared, so that the path tracer's noise does not count as error.
const BLOCK_SIDE: u32 = 8;
/// A block counts as no brighter than this many times white, or one lamp in view would outweigh all the rest.
const MAX_WHITES: f64 = 4.0;

/// How a picture differs from a reference, in radiance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightError {
    /// The sum of the differences between their blocks of 8 by 8 pixels, as a share of the reference's light.
    pub mean_error: f64,
    /// The picture's light, divided by the reference's.
    pub brightness: f64,
}

impl LightError {
    /// Waits for the last frames of two renderers, and compares them at the reference's exposure. Where the reference is
    /// path-traced, its background is left out. None if their sizes differ, if either is a debug view, or if the reference
    /// is black.
    pub fn between(picture: &Renderer, reference: &Renderer) -> Result<Option<Self>, RenderError> {
        let (size, radiance) = picture.read_radiance()?;
        let (reference_size, reference_radiance) = reference.read_radiance()?;
        if size != reference_size || !picture.settings().view.is_radiance() || !reference.settings().view.is_radiance()
        {
            return Ok(None);
        }
        let max_radiance = MAX_WHITES / f64::from(reference.stats().exposure_stops).exp2();
        let mut blocks = block_sums(size, &radiance, max_radiance);
        let mut reference_blocks = block_sums(size, &reference_radiance, max_radiance);
        // The background is the same in both, and would make any error look small.
        for (block, is_covered) in reference.read_covered_blocks()?.into_iter().flatten().enumerate().take(blocks.len())
        {
            if !is_covered {
                blocks[block] = DVec3::ZERO;
                reference_blocks[block] = DVec3::ZERO;
            }
        }

        let light = blocks.iter().sum::<DVec3>().element_sum();
        let reference_light = reference_blocks.iter().sum::<DVec3>().element_sum();
        let gap = blocks.iter().zip(&reference_blocks).map(|(own, true_one)| (own - true_one).abs().element_sum());
        let error = Self { mean_error: gap.sum::<f64>() / reference_light, brightness: light / reference_light };
        Ok((reference_light > 0.0).then_some(error))
    }
}

impl fmt::Display for LightError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.1}% off, with {:.1}% of the light", 100.0 * self.mean_error, 100.0 * self.brightness)
    }
}

fn block_sums(size: UVec2, radiance: &[Vec4], max_radiance: f64) -> Vec<DVec3> {
    let block_counts = size.map(|pixels| pixels.div_ceil(BLOCK_SIDE));
    let mut blocks = vec![(DVec3::ZERO, 0.0); block_counts.element_product() as usize];
    for (index, texel) in (0..).zip(radiance) {
        let block = UVec2::new(index % size.x, index / size.x) / BLOCK_SIDE;
        let (sum, pixel_count) = &mut blocks[(block.y * block_counts.x + block.x) as usize];
        *sum += texel.truncate().as_dvec3();
        *pixel_count += 1.0;
    }
    blocks.into_iter().map(|(sum, pixel_count)| sum.min(DVec3::splat(pixel_count * max_radiance))).collect()
}
