//! Soft shadows from one ray a sample, without noise: interleaved sampling (Keller and Heidrich,
//! 2001). The samples of a small tile each look in another direction, and then share what they saw.

use std::f32::consts::PI;

use planecast::vector::dot;
use rayon::prelude::*;

use super::sight::Sight;
use crate::colour::Colour;

/// The picture's samples, row after row, covered with square tiles.
#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub tile: usize,
}

impl Grid {
    /// A sample's own point in the unit disc. Those of any one tile cover it evenly.
    pub fn disc_point(self, sample: usize) -> [f32; 2] {
        let (x, y) = (sample % self.columns % self.tile, sample / self.columns % self.tile);
        let count = self.tile * self.tile;
        // The odd factor keeps neighbours apart on the spiral.
        let place = ((y * self.tile + x) * 11 % count) as f32;
        let (sin, cos) = (place * PI * (3.0 - 5f32.sqrt())).sin_cos();
        let radius = ((place + 0.5) / count as f32).sqrt();
        [radius * cos, radius * sin]
    }

    /// Averages `light` over a tile around each sample, but never across an edge.
    pub fn share(self, light: &[Colour], sights: &[Sight]) -> Vec<Colour> {
        let along_rows = self.blur(light, sights, 1, self.columns);
        self.blur(&along_rows, sights, self.columns, light.len() / self.columns)
    }

    /// Averages along lines of `length` samples, which are `stride` apart.
    fn blur(self, light: &[Colour], sights: &[Sight], stride: usize, length: usize) -> Vec<Colour> {
        let mean = |sample: usize| {
            let Some(own) = sights[sample].surface else { return light[sample] };
            let is_alike = |&other: &usize| {
                let surface = sights[other].surface.filter(|it| it.shape == own.shape);
                surface.is_some_and(|it| dot(it.normal, own.normal) > 0.93)
            };
            let place = sample / stride % length;
            let first = place.saturating_sub(self.tile / 2).min(length - self.tile);
            let window = (first..first + self.tile).map(|it| sample - place * stride + it * stride);
            let add = |(sum, count), other: usize| (sum + light[other], count + 1.0);
            let (sum, count) = window.filter(is_alike).fold((Colour::default(), 0f32), add);
            sum * count.recip()
        };
        (0..light.len()).into_par_iter().map(mean).collect()
    }
}
