//! What every raster format is read into, and where its samples lie.

use std::path::PathBuf;

use super::crs::Crs;
use crate::io::error::Problem;

const EARTH_RADIUS: f64 = 6_378_137.0;
const REPROJECT: &str = "project it first, as with `gdalwarp -t_srs EPSG:32633` for UTM zone 33N";

#[derive(Debug)]
pub struct Raster {
    /// Row by row in the file's own order, in the unit of x and y. No-data is NaN.
    pub heights: Vec<f32>,
    /// At least two of each.
    pub rows: usize,
    pub columns: usize,
    /// The map's x and y of the first sample.
    pub origin: [f64; 2],
    /// From a sample to the next column, and to the next row. They are not parallel.
    pub steps: [[f64; 2]; 2],
    /// Those beside it that were read.
    pub other_files: Vec<PathBuf>,
}

impl Raster {
    /// One that has no heights yet, with its first sample at zero.
    pub(super) fn new(columns: usize, rows: usize, steps: [[f64; 2]; 2]) -> Self {
        Self {
            heights: Vec::new(),
            rows,
            columns,
            origin: [0.0; 2],
            steps,
            other_files: Vec::new(),
        }
    }

    /// Moves it so that a column and row, which need not be whole, lie at `point`.
    pub(super) fn tied(self, place: [f64; 2], point: [f64; 2]) -> Self {
        let offset = self.offset(place);
        Self { origin: [0, 1].map(|axis| point[axis] - offset[axis]), ..self }
    }

    fn offset(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| column * self.steps[0][axis] + row * self.steps[1][axis])
    }

    fn corners(&self) -> [[f64; 2]; 4] {
        let [right, bottom] = [self.columns, self.rows].map(|count| count as f64 - 1.0);
        let offsets = [[0.0, 0.0], [right, 0.0], [0.0, bottom], [right, bottom]];
        offsets.map(|place| self.offset(place)).map(|it| [0, 1].map(|i| self.origin[i] + it[i]))
    }

    /// Refuses a placement that gives no surface, or one whose x and y are not in the unit of its heights.
    pub(super) fn check_placement(&self, crs: &Crs) -> Result<(), Problem> {
        let [[a, b], [c, d]] = self.steps;
        let is_finite = self.corners().as_flattened().iter().all(|&it| (it as f32).is_finite());
        if !is_finite || ((a * d - b * c) as f32) == 0.0 {
            let problem = "the raster's pixels have no area, or no finite place";
            return Err(format!("{problem}; correct its origin and its pixel size").into());
        }
        let stretch = (self.origin[1] / EARTH_RADIUS).cosh();
        if crs.is_web_mercator && stretch > 1.01 {
            let problem = format!("Web Mercator stretches distances here {stretch:.2} times");
            return Err(format!("{problem}, and not the raster's heights; {REPROJECT}").into());
        }
        let problem = "degrees of longitude and latitude, and its heights are not";
        match crs.is_geographic {
            Some(true) => Err(format!("the raster is in {problem}; {REPROJECT}").into()),
            None if self.seems_geographic() => Err(format!(
                "with pixels of {}, the raster seems to be in {problem}; {REPROJECT}, or name its \
                 projected or local system in a .prj file",
                a.hypot(b)
            )
            .into()),
            _ => Ok(()),
        }
    }

    fn seems_geographic(&self) -> bool {
        let (corners, size) = (self.corners(), self.steps[0][0].hypot(self.steps[0][1]));
        let is_on_globe = corners.iter().all(|[x, y]| x.abs() <= 360.0 && y.abs() <= 90.0 + size);
        // A scan of something small begins at zero, where the globe has only sea.
        let is_local = corners.iter().any(|[x, y]| x.hypot(*y) <= size);
        let is_whole = |count: f64| (count - count.round()).abs() < 1e-3;
        let is_arc_seconds = size < 0.1 && is_whole(size * 3600.0) && !is_whole(size * 1000.0);
        is_on_globe && !is_local && (size < 0.01 || is_arc_seconds)
    }
}

pub fn north_up([width, height]: [f64; 2]) -> [[f64; 2]; 2] {
    [[width, 0.0], [0.0, -height]]
}
