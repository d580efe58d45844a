//! Puts screen points, probes and fans in an order in which neighbours run side by side, so that their
//! rays can traverse a tree as packets. Twin of `shaders/sort_points.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::fan_order::FanOrder;
use super::near::packet::RUN;
use crate::blocks::{TASK, map_indices};
use crate::geometry::{
    Bounds, Camera, Fan, OwnedRays, Ray, RayFilter, RayGen, Rays, ShearedRay, in_compact_runs,
    places_in,
};

/// Fewer points than this are seldom close enough together to be worth sorting.
pub const FEWEST_POINTS: usize = 1 << 12;
/// The most points that are sorted together. More would no longer fit in a core's cache.
pub const MOST_POINTS: usize = 1 << 16;
/// The screen is cut into 2^7 tiles each way.
pub const SIDE_BITS: u32 = 7;
pub const TILES: usize = 1 << (2 * SIDE_BITS);
const LAST_CELL: f32 = ((1 << SIDE_BITS) - 1) as f32;

/// A batch in an order that suits packets.
pub struct Tiled {
    rays: OwnedRays,
    /// For each of the original rays, its index in `rays`.
    pub places: Vec<u32>,
}

impl Tiled {
    /// A fan's whole rows.
    pub fn fan(fan: &Fan<'_>, filters: Option<&[RayFilter]>, order: &FanOrder<'_>) -> Self {
        let (rows, mut places) = (0..fan.origins.len(), vec![0; fan.len]);
        let cells = order.cells([rows.clone(), fan.columns()]);
        for (index, cell) in (0..).zip(&cells) {
            let row = order.rows[cell.place as usize] as usize;
            places[row * fan.directions.len() + cell.column as usize] = index;
        }
        Self { rays: order.rays(fan, filters, rows, &cells), places }
    }

    /// Screen points.
    pub fn points(camera: &Camera, points: &[[f32; 2]], filters: Option<&[RayFilter]>) -> Self {
        let tiling = Tiling::new(camera, points);
        let places = tiling.places(points);
        Self::new(
            OwnedRays::points(camera, placed(&places, points.iter().copied())),
            places,
            filters,
        )
    }

    /// Probes in a scene with these bounds. Seen along them, they are points of a screen too.
    pub fn probes(scene: &Bounds, points: &[[f32; 3]], filters: Option<&[RayFilter]>) -> Self {
        let is_inside =
            |point: &[f32; 3]| (0..2).all(|i| (scene.min[i]..=scene.max[i]).contains(&point[i]));
        let places = Tiling::over(points, is_inside).places(points);
        Self::new(OwnedRays::probes(placed(&places, points.iter().copied())), places, filters)
    }

    /// The starts of some rays, in runs that are compact in space.
    pub fn neighbours(rays: &Rays<'_>) -> Self {
        let sorted = match rays.ray_gen {
            RayGen::Probes(points) => in_compact_runs::<RUN>(points.len(), |index| points[index]),
            _ => in_compact_runs::<RUN>(rays.len(), |index| rays.at(index).origin()),
        };
        let places = places_in(sorted.iter().map(|it| it.index));
        match rays.ray_gen {
            RayGen::Probes(_) | RayGen::Cells(_) => {
                let points = map_indices(sorted.len(), TASK, |place| sorted[place].point);
                Self::new(OwnedRays::probes(points), places, rays.filters)
            }
            _ => {
                let order = Vec::from_iter(sorted.iter().map(|it| it.index as usize));
                Self { rays: rays.gather(&order), places }
            }
        }
    }

    /// Rays in one direction, from points.
    pub fn parallel(
        direction: [f32; 3],
        points: &[[f32; 3]],
        filters: Option<&[RayFilter]>,
    ) -> Self {
        let sheared = ShearedRay::new(&Ray::from_raw([0.0; 3], direction));
        let seen: Vec<[f32; 3]> =
            points.iter().map(|it| sheared.shear(sheared.axes.map(|axis| it[axis]))).collect();
        let tiling = Tiling::over(&seen, |it| it.iter().all(|value| value.is_finite()));
        let (places, rays) =
            (tiling.places(&seen), points.iter().map(|&it| Ray::from_raw(it, direction)));
        Self::new(OwnedRays::from(placed(&places, rays)), places, filters)
    }

    fn new(rays: OwnedRays, places: Vec<u32>, filters: Option<&[RayFilter]>) -> Self {
        let filters = filters.map(|it| placed(&places, it.iter().copied()));
        Self { rays: rays.with_matching_filters(filters), places }
    }

    pub fn rays(&self) -> Rays<'_> {
        self.rays.as_rays()
    }
}

/// Each item in its place.
fn placed<T: Pod>(places: &[u32], items: impl Iterator<Item = T>) -> Vec<T> {
    let mut placed = bytemuck::zeroed_vec(places.len());
    places.iter().zip(items).for_each(|(&place, item)| placed[place as usize] = item);
    placed
}

/// Tiles that cover those of some points that are inside the viewport, or over the scene.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    min: [f32; 2],
    scale: [f32; 2],
}

impl Tiling {
    pub fn new(camera: &Camera, points: &[[f32; 2]]) -> Self {
        Self::over(points, |&point| camera.lens.point_ray(point).1 >= 0.0)
    }

    fn over<const N: usize>(points: &[[f32; N]], is_inside: impl Fn(&[f32; N]) -> bool) -> Self {
        let (mut min, mut max) = ([f32::MAX; 2], [f32::MIN; 2]);
        // A few hundred points show the extent well enough, and the tiles at its edge take the rest.
        for point in points.iter().step_by(points.len() / 256 + 1) {
            if is_inside(point) {
                min = [0, 1].map(|axis| min[axis].min(point[axis]));
                max = [0, 1].map(|axis| max[axis].max(point[axis]));
            }
        }
        Self { min, scale: [0, 1].map(|axis| (LAST_CELL + 1.0) / (max[axis] - min[axis])) }
    }

    /// The place of each point along a Z curve through the tiles.
    fn places<const N: usize>(&self, points: &[[f32; N]]) -> Vec<u32> {
        let mut places: Vec<u32> = points.iter().map(|point| self.tile_of(point)).collect();
        let mut next_place = vec![0u32; TILES];
        places.iter().for_each(|&tile| next_place[tile as usize] += 1);
        next_place.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for place in &mut places {
            let next = &mut next_place[*place as usize];
            (*place, *next) = (*next, *next + 1);
        }
        places
    }

    #[inline]
    fn tile_of<const N: usize>(&self, point: &[f32; N]) -> u32 {
        let cell =
            |axis: usize| ((point[axis] - self.min[axis]) * self.scale[axis]).min(LAST_CELL) as u8;
        spread_bits(cell(0)) | spread_bits(cell(1)) << 1
    }
}

/// Moves bit `i` to bit `2i`.
#[inline]
fn spread_bits(value: u8) -> u32 {
    let value = u32::from(value);
    let value = (value | value << 4) & 0x0f0f;
    let value = (value | value << 2) & 0x3333;
    (value | value << 1) & 0x5555
}
