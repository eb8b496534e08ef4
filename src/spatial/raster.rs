use glam::UVec2;
use rayon::prelude::*;

/// A rectangle of values, row after row.
#[derive(Clone)]
pub struct Raster<T> {
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T: Copy + Send> Raster<T> {
    /// Calls `value_at` for each place, in parallel.
    pub fn from_fn(size: UVec2, value_at: impl Fn(UVec2) -> T + Sync) -> Self {
        let value = |index: u32| value_at(UVec2::new(index % size.x, index / size.x));
        Self { size, values: (0..size.element_product()).into_par_iter().map(value).collect() }
    }

    #[inline]
    pub fn at(&self, place: UVec2) -> T {
        self.row(place.y)[place.x as usize]
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[T] {
        &self.values[(row * self.size.x) as usize..][..self.size.x as usize]
    }

    /// None outside the rectangle.
    #[inline]
    pub fn get(&self, place: UVec2) -> Option<T> {
        place.cmplt(self.size).all().then(|| self.at(place))
    }

    /// The values from `first` to `last`, with both, as far as the rectangle has them.
    pub fn within(&self, first: UVec2, last: UVec2) -> impl Iterator<Item = T> {
        let last = last.min(self.size - 1);
        (first.y..=last.y).flat_map(move |row| self.row(row)[first.x as usize..=last.x as usize].iter().copied())
    }
}
