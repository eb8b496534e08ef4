use crate::scene::Image;
use glam::{UVec2, Vec4};

/// How two images of one size differ, in steps of an 8-bit channel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The greatest difference in any channel of any pixel.
    pub largest: f32,
    /// Where that is, from the top left.
    pub largest_at: UVec2,
    /// The pixels that differ by more than the tolerance.
    pub pixels_over: usize,
    /// The first image in dim grey, with those pixels from red to yellow.
    pub picture: Image,
}

/// Compares every channel, alpha included. None if the sizes differ.
pub fn compare(a: &Image, b: &Image, tolerance: f32) -> Option<Difference> {
    let values =
        |image: &Image| image.pixels().iter().map(|pixel| Vec4::from(pixel.map(f32::from)) / 255.0).collect::<Vec<_>>();
    (a.size() == b.size()).then(|| compare_values(a.size(), &values(a), &values(b), tolerance))
}

/// Takes 1 for white. Brighter values are compared relative to their size.
pub(crate) fn compare_values(size: UVec2, a: &[Vec4], b: &[Vec4], tolerance: f32) -> Difference {
    let steps = |(&a, &b): (&Vec4, &Vec4)| {
        let relative = (a - b).abs() / a.abs().max(b.abs()).max(Vec4::ONE);
        // Rounded, so that one step between two bytes is exactly 1.
        if a == b {
            0.0
        } else if relative.is_finite() {
            (255e3 * relative.max_element()).round() / 1e3
        } else {
            255.0
        }
    };
    let steps: Vec<f32> = a.iter().zip(b).map(steps).collect();
    let (index, &largest) = steps.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap_or((0, &0.0));
    let picture = Image::from_fn(size, |place| {
        let index = place.y as usize * size.x as usize + place.x as usize;
        let grey = (30.0 * a[index].truncate().min(glam::Vec3::ONE).element_sum()) as u8;
        if steps[index] > tolerance { [255, (8.0 * steps[index]) as u8, 0, 255] } else { [grey, grey, grey, 255] }
    });
    let largest_at = UVec2::new((index % size.x as usize) as u32, (index / size.x as usize) as u32);
    Difference { largest, largest_at, pixels_over: steps.iter().filter(|&&step| step > tolerance).count(), picture }
}
