//! Every origin with every direction. Twin of `shaders/fan.wgsl`.

use std::array::from_fn;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};

use super::neighbours::{in_compact_runs, neighbours_together, places_in};
use crate::error::{Flaw, Result};
use crate::geometry::double::{self, widen};
use crate::geometry::matrix::Matrix;
use crate::geometry::vector::dot;
use crate::geometry::{Ray, Transform};

/// Sorting more directions than this would take longer than casting them from a few origins.
const MOST_SORTED_DIRECTIONS: usize = 1 << 16;
/// Sorting takes about as long as it saves so many origins.
const ORIGINS_FOR_A_COPY: usize = 4;
/// Their sorted copy takes 40 MiB.
const MOST_COPIED_DIRECTIONS: usize = 1 << 21;

/// Where some rays of a fan start, and how their directions are turned.
///
/// It is 48 bytes, the same on the host and the device: the three rows of the rotation, each
/// followed by one coordinate of the position.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[must_use]
pub struct FanOrigin {
    pub(crate) rows: [[f32; 4]; 3],
}

impl FanOrigin {
    /// An origin that leaves the directions as they are.
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        let [x, y, z] = position.into();
        Self { rows: [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]] }
    }

    /// Turns the directions by the quaternion `(x, y, z, w)`, which is normalised.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is zero or not finite.
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Result<Self> {
        let transform = Transform::IDENTITY.with_rotation(rotation);
        transform.check().map_err(|flaw| flaw.of("origin"))?;
        Ok(self.with_axes(transform.axes()))
    }

    /// Turns the directions by the shortest rotation from +z to `normal`, which is normalised. For
    /// −z, that is half a turn about x.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is zero or not finite.
    pub fn with_normal(self, normal: impl Into<[f32; 3]>) -> Result<Self> {
        let normal = normal.into();
        Flaw::check_finite("normal", &normal).map_err(|flaw| flaw.of("origin"))?;
        if normal == [0.0; 3] {
            return Err(Flaw::new("normal", "is zero; give it a direction").of("origin"));
        }
        let length = double::length(widen(normal));
        let [x, y, z] = widen(normal).map(|value| value / length);
        // The usual form divides by 1 + z, which cancels near −z.
        let across = x.hypot(y);
        let (cos, sin) = if across > 0.0 { (x / across, y / across) } else { (0.0, 1.0) };
        let (xx, xy, yy) = ((1.0 - z) * cos * cos, (1.0 - z) * cos * sin, (1.0 - z) * sin * sin);
        Ok(self.with_axes([[1.0 - xx, -xy, -x], [-xy, 1.0 - yy, -y], [x, y, z]]))
    }

    fn with_axes(self, [x, y, z]: Matrix) -> Self {
        Self { rows: from_fn(|i| [x[i] as f32, y[i] as f32, z[i] as f32, self.rows[i][3]]) }
    }

    pub(crate) fn with_position(self, position: [f32; 3]) -> Self {
        Self { rows: from_fn(|i| [self.rows[i][0], self.rows[i][1], self.rows[i][2], position[i]]) }
    }

    /// Whether both turn directions alike.
    #[inline]
    pub(crate) fn turns_as(&self, other: &Self) -> bool {
        self.rows
            .iter()
            .zip(&other.rows)
            .fold(true, |all, (a, b)| all & (a[0] == b[0]) & (a[1] == b[1]) & (a[2] == b[2]))
    }

    /// Where its rays start.
    #[inline]
    pub fn position(&self) -> [f32; 3] {
        self.rows.map(|row| row[3])
    }

    /// Its ray along `direction`, turned.
    #[inline]
    pub fn ray(&self, direction: impl Into<[f32; 3]>) -> Ray {
        let direction = direction.into();
        Ray::from_raw(self.position(), self.rows.map(|[x, y, z, _]| dot([x, y, z], direction)))
    }
}

/// The directions of a fan, each with a weight for [`Caster::sum`](crate::Caster::sum).
///
/// Make them once and keep them: clones share the data, and a device keeps the last few that it used.
#[derive(Clone)]
pub struct FanDirections(pub(crate) Arc<DirectionTable>);

pub(crate) struct DirectionTable {
    entries: Vec<[f32; 4]>,
    order: OnceLock<Vec<u32>>,
    sorted: OnceLock<SortedDirections>,
    /// Those that have asked for `sorted`.
    origins: AtomicUsize,
}

/// A fan's directions with neighbours together.
pub(crate) struct SortedDirections {
    pub sorted: FanDirections,
    /// Where each direction is among those.
    pub places: Vec<u32>,
}

impl FanDirections {
    /// The most directions that a fan can have: 2²⁶.
    pub const MAX: usize = 1 << 26;

    /// Directions of weight 1, which are normalised.
    ///
    /// # Errors
    /// As [`FanDirections::from_raw`].
    pub fn new(directions: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Result<Self> {
        Self::weighted(directions.into_iter().map(|direction| (direction, 1.0)))
    }

    /// Directions with their weights. They are normalised.
    ///
    /// # Errors
    /// As [`FanDirections::from_raw`].
    pub fn weighted(
        directions: impl IntoIterator<Item = (impl Into<[f32; 3]>, f32)>,
    ) -> Result<Self> {
        let entries = directions.into_iter().take(Self::MAX + 1).map(|(direction, weight)| {
            let [x, y, z] = double::rounded_unit(widen(direction.into()));
            [x, y, z, weight]
        });
        Self::from_raw(entries.collect())
    }

    /// Takes each `[x, y, z, weight]` as given. A hit's `t` then counts lengths of its direction.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a weight that is not finite, or more than
    /// [`FanDirections::MAX`].
    pub fn from_raw(entries: Vec<[f32; 4]>) -> Result<Self> {
        if entries.len() > Self::MAX {
            let problem = format!("are more than {}; split them among several fans", Self::MAX);
            return Err(Flaw::new("directions", problem).of("fan"));
        }
        for (index, entry) in entries.iter().enumerate() {
            Flaw::check_finite("weight", &entry[3..])
                .map_err(|flaw| flaw.of(format_args!("direction {index}")))?;
        }
        Ok(Self::of(entries))
    }

    fn of(entries: Vec<[f32; 4]>) -> Self {
        let (order, sorted, origins) = Default::default();
        Self(Arc::new(DirectionTable { entries, order, sorted, origins }))
    }

    /// Each direction followed by its weight, as an embedded fan's buffer holds them.
    #[inline]
    pub fn as_raw(&self) -> &[[f32; 4]] {
        &self.0.entries
    }

    /// The number of directions.
    #[inline]
    pub fn len(&self) -> usize {
        self.as_raw().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn direction(&self, index: usize) -> [f32; 3] {
        let [x, y, z, _] = self.as_raw()[index];
        [x, y, z]
    }

    /// Their indices with neighbours together, unless there are too many to sort.
    pub(crate) fn order(&self) -> Option<&[u32]> {
        let sort = || neighbours_together((0..self.len()).map(|index| self.direction(index)));
        (self.len() <= MOST_SORTED_DIRECTIONS).then(|| &self.0.order.get_or_init(sort)[..])
    }

    /// A sorted copy for so many `origins`, once enough have asked to pay for it.
    pub(crate) fn sorted(&self, origins: usize) -> Option<&SortedDirections> {
        let asked =
            self.0.origins.fetch_add(origins.min(ORIGINS_FOR_A_COPY), Ordering::Relaxed) + origins;
        let sort = || {
            let order = match self.order() {
                Some(order) => order,
                None => {
                    let runs = in_compact_runs::<32>(self.len(), |index| self.direction(index));
                    &Vec::from_iter(runs.iter().map(|it| it.index))
                }
            };
            let sorted =
                Self::of(order.iter().map(|&index| self.as_raw()[index as usize]).collect());
            SortedDirections { sorted, places: places_in(order.iter().copied()) }
        };
        if asked >= ORIGINS_FOR_A_COPY
            && self.len() <= MOST_COPIED_DIRECTIONS
            && self.0.sorted.get().is_none()
        {
            // Not under the lock, where a thread that waits for the pool could take up another cast of them.
            self.0.sorted.set(sort()).ok();
        }
        self.0.sorted.get()
    }
}

impl fmt::Debug for FanDirections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FanDirections").field("len", &self.len()).finish()
    }
}

/// Some consecutive rays of a fan, whose rows are origins and whose columns are directions.
#[derive(Clone, Copy, Debug)]
pub struct Fan<'a> {
    /// Just those that the rays start from.
    pub origins: &'a [FanOrigin],
    pub directions: &'a FanDirections,
    /// The first ray's column.
    pub start: usize,
    pub len: usize,
}

impl<'a> Fan<'a> {
    /// A ray's row and column.
    #[inline]
    pub fn cell(&self, index: usize) -> (usize, usize) {
        let (place, width) = (self.start + index, self.directions.len());
        (place / width, place % width)
    }

    #[inline]
    pub fn ray(&self, (row, column): (usize, usize)) -> Ray {
        self.origins[row].ray(self.directions.direction(column))
    }

    /// The rays of one origin.
    pub fn row(&self, row: usize) -> Range<usize> {
        let edge = |row: usize| (row * self.directions.len()).saturating_sub(self.start);
        edge(row)..edge(row + 1).min(self.len)
    }

    /// The rows that some of the rays lie in.
    pub fn rows(&self, rays: &Range<usize>) -> Range<usize> {
        match rays.len() {
            _ if self.directions.is_empty() => 0..self.origins.len(),
            0 => 0..0,
            _ => self.cell(rays.start).0..self.cell(rays.end - 1).0 + 1,
        }
    }

    pub fn slice(&self, rays: Range<usize>) -> Self {
        let start = if rays.is_empty() { 0 } else { self.cell(rays.start).1 };
        Self { origins: &self.origins[self.rows(&rays)], start, len: rays.len(), ..*self }
    }

    /// How many of the first rays, up to `most`, form a rectangle: whole rows, or a part of one.
    pub fn rectangle_len(&self, most: usize) -> usize {
        let (most, width) = (most.min(self.len), self.directions.len());
        match most.checked_div(width) {
            Some(rows @ 1..) if self.start == 0 => rows * width,
            _ => most.min(width - self.start),
        }
    }

    /// Whether it has all the rays of each of its origins.
    pub fn has_whole_rows(&self) -> bool {
        self.start == 0 && self.len == self.origins.len() * self.directions.len()
    }

    /// The columns of a rectangle.
    pub fn columns(&self) -> Range<usize> {
        self.start..self.directions.len().min(self.start + self.len)
    }

    /// Whether its last row goes on beyond its last ray.
    pub fn ends_within_a_row(&self) -> bool {
        self.len > 0 && self.cell(self.len).1 != 0
    }
}
