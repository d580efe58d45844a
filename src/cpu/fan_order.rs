//! The order in which a fan's rays are traced, so that those of a group run side by side.
//! Twin of `coherent_input` in `shaders/fan.wgsl`.
//!
//! Directions, and on the CPU origins, are sorted with neighbours together. A band of origins
//! then takes one direction after another. Tall bands suit a sun study, whose sensors are close and
//! whose rays are parallel. Bands of one suit a lidar.

use std::array::from_fn;
use std::ops::Range;

use crate::geometry::{Bounds, Fan, FanOrigin, OwnedRays, Ray, RayFilter, neighbours_together};
use crate::scene::{Query, Store};

/// With fewer directions, sorting an origin takes longer than casting its rays.
pub const FEWEST_DIRECTIONS: usize = 32;
/// The groups that are measured for each height of band.
const SAMPLES: usize = 8;

pub struct FanOrder<'a> {
    /// The origins' indices.
    pub rows: Vec<u32>,
    /// The directions' indices, unless they stay as they are.
    pub sorted_columns: Option<&'a [u32]>,
    /// The origins in a band: a power of two.
    pub band: usize,
    lanes: usize,
}

/// One ray of a tile.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// That of its origin among the tile's.
    pub place: u32,
    /// The index of its direction.
    pub column: u32,
}

impl<'a> FanOrder<'a> {
    /// For a rectangle of rays that go `lanes` at a time, and typically as far as `reach`.
    pub fn new(fan: &Fan<'a>, lanes: usize, reach: f32) -> Self {
        if fan.columns().len() < FEWEST_DIRECTIONS {
            return Self::unsorted(fan, lanes, reach);
        }
        let rows = neighbours_together(fan.origins.iter().map(|origin| outline(origin, reach)));
        Self::of_rows(fan, rows, lanes, reach)
    }

    /// With the origins as they were given. A GPU casts an origin's rays sooner than the host sorts it.
    pub fn unsorted(fan: &Fan<'a>, lanes: usize, reach: f32) -> Self {
        Self::of_rows(fan, (0..fan.origins.len() as u32).collect(), lanes, reach)
    }

    fn of_rows(fan: &Fan<'a>, rows: Vec<u32>, lanes: usize, reach: f32) -> Self {
        let width = fan.columns().len();
        let sorted_columns = fan.has_whole_rows().then(|| fan.directions.order()).flatten();
        let order = Self { rows, sorted_columns, band: 1, lanes };
        let bands = (0..=lanes.ilog2()).map(|power| 1 << power);
        let fitting = bands.filter(|&band| band <= fan.origins.len() && lanes <= band * width);
        let breadths = fitting.map(|band| (order.breadth(fan, [band, lanes / band], reach), band));
        let band = breadths.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |(_, band)| band);
        Self { band, ..order }
    }

    /// The rays of a tile, whose sides are places in the sorted orders.
    pub fn cells(&self, [rows, columns]: [Range<usize>; 2]) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(rows.len() * columns.len());
        // Directions that would not fill a group come last, so that no group straddles two bands.
        let end = columns.end - columns.len() % (self.lanes / self.band);
        for (columns, height) in [(columns.start..end, self.band), (end..columns.end, self.lanes)] {
            for first in (0..rows.len()).step_by(height) {
                let (start, height) = (cells.len(), height.min(rows.len() - first));
                cells.resize(start + height * columns.len(), Cell::default());
                for (band, place) in cells[start..].chunks_exact_mut(height).zip(columns.clone()) {
                    let column = self.column(place) as u32;
                    (first as u32..)
                        .zip(band)
                        .for_each(|(place, cell)| *cell = Cell { place, column });
                }
            }
        }
        cells
    }

    /// The rays of a tile's cells, each with the filter of its origin.
    pub fn rays(
        &self,
        fan: &Fan<'_>,
        filters: Option<&[RayFilter]>,
        rows: Range<usize>,
        cells: &[Cell],
    ) -> OwnedRays {
        let (rows, directions) = (&self.rows[rows], fan.directions.as_raw());
        let origins: Vec<_> =
            rows.iter().map(|&row| Turner::new(&fan.origins[row as usize])).collect();
        let ray = |cell: &Cell| origins[cell.place as usize].ray(&directions[cell.column as usize]);
        let filters = filters.map(|filters| {
            cells.iter().map(|cell| filters[rows[cell.place as usize] as usize]).collect()
        });
        OwnedRays::from(cells.iter().map(ray).collect::<Vec<_>>()).with_matching_filters(filters)
    }

    #[inline]
    fn column(&self, place: usize) -> usize {
        self.sorted_columns.map_or(place, |columns| columns[place] as usize)
    }

    /// How far apart the rays of a typical group of this shape start and end.
    fn breadth(&self, fan: &Fan<'_>, [height, width]: [usize; 2], reach: f32) -> f32 {
        let (bands, runs) = (self.rows.len() / height, fan.columns().len() / width);
        let breadth = |sample: usize| {
            let rows = &self.rows[bands * sample / SAMPLES * height..][..height];
            let first = fan.start + runs * sample / SAMPLES * width;
            let cells =
                (first..first + width).flat_map(|place| rows.iter().map(move |&row| (row, place)));
            let rays = cells.map(|(row, place)| fan.ray((row as usize, self.column(place))));
            let at = |t: f32| Bounds::around(rays.clone().map(|ray| ray.point_at(t))).diagonal();
            at(0.0) + at(reach)
        };
        let mut breadths: [f32; SAMPLES] = from_fn(breadth);
        *breadths.select_nth_unstable_by(SAMPLES / 2, f32::total_cmp).1
    }
}

/// A [`FanOrigin`] by columns, from which the compiler makes a ray in a few SIMD steps.
struct Turner([[f32; 4]; 4]);

impl Turner {
    fn new(FanOrigin { rows: [a, b, c] }: &FanOrigin) -> Self {
        Self(from_fn(|column| [a[column], b[column], c[column], 0.0]))
    }

    /// [`FanOrigin::ray`], with the same bits.
    #[inline]
    fn ray(&self, &[x, y, z, _]: &[f32; 4]) -> Ray {
        let [per_x, per_y, per_z, [ox, oy, oz, _]] = self.0;
        let [dx, dy, dz, _] = from_fn(|i| (per_x[i] * x + per_y[i] * y) + per_z[i] * z);
        Ray::from_raw([ox, oy, oz], [dx, dy, dz])
    }
}

/// A guess at how far a ray goes among shapes before it hits one or leaves them.
pub fn reach(store: &Store, query: &Query) -> f32 {
    (store.tree().nodes[0].bounds().diagonal() / 16.0).min(query.filter().t_max)
}

/// Origins are neighbours if they are close and face the same way.
fn outline(origin: &FanOrigin, reach: f32) -> [f32; 6] {
    bytemuck::cast(origin.ray([0.0, 0.0, reach]))
}
