//! Sorts triangles or shapes into groups that lie far apart for their size.

use super::part::BREADTHS;
use crate::geometry::{Aabb, FAR};
use crate::stop::{Cancelled, Stop};

/// The search for a gap cuts the longest axis into this many slabs.
const SLABS: usize = 1 << 12;
const SAMPLES: usize = 255;
/// Each piece of a mesh costs a few kilobytes for each instance.
pub const MOST_CLUSTERS: usize = 256;

pub struct Cluster {
    /// In order. `None` stands for all.
    pub items: Option<Vec<u32>>,
    pub len: usize,
    pub bounds: Aabb,
    /// Where most of it lies. It differs from the bounds only if no one origin suits those.
    pub core: Aabb,
}

impl Cluster {
    pub fn whole(len: usize, bounds: Aabb) -> Self {
        Self { items: None, len, bounds, core: bounds }
    }

    /// Cuts it where nothing lies, until one origin suits each group. So whatever is joined, or lies
    /// within something else, stays together.
    pub fn split(
        self,
        box_of: impl Fn(u32) -> Aabb,
        stop: Stop<'_>,
    ) -> Result<Vec<Self>, Cancelled> {
        let (mut done, mut pending) = (Vec::new(), std::collections::VecDeque::from([self]));
        while let Some(mut cluster) = pending.pop_front() {
            let sample = Vec::from_iter(cluster.sample().map(&box_of));
            if cluster.is_too_wide(&sample) {
                let has_room = done.len() + pending.len() + 1 < MOST_CLUSTERS;
                if let Some(halves) =
                    has_room.then(|| cluster.halves(&box_of, stop)).transpose()?.flatten()
                {
                    pending.extend(halves);
                    continue;
                }
                cluster.core = without_outliers(&sample);
            }
            done.push(cluster);
        }
        Ok(done)
    }

    /// Some of its items, evenly spread.
    pub fn sample(&self) -> impl Iterator<Item = u32> {
        (0..self.len).step_by(self.len.div_ceil(SAMPLES).max(1)).map(|at| self.item(at))
    }

    fn item(&self, at: usize) -> u32 {
        self.items.as_ref().map_or(at as u32, |it| it[at])
    }

    fn is_too_wide(&self, sample: &[Aabb]) -> bool {
        let breadths = sample.iter().map(Aabb::breadth).filter(|&it| it > 0.0);
        let limit = quantile(breadths, 0.5).map_or(f64::INFINITY, |it| BREADTHS * it);
        let radius = self.bounds.radius_about(self.bounds.centre());
        radius > limit.min(FAR) && (radius as f32).is_finite()
    }

    /// The two sides of the gap nearest to its middle, if it is mostly gaps.
    fn halves(
        &self,
        box_of: impl Fn(u32) -> Aabb,
        stop: Stop<'_>,
    ) -> Result<Option<[Self; 2]>, Cancelled> {
        let axis = self.bounds.longest_axis();
        let (start, scale) = (self.bounds.min[axis], SLABS as f64 / self.bounds.size()[axis]);
        let slab = |corner: [f64; 3]| (((corner[axis] - start) * scale) as usize).min(SLABS - 1);
        // How many more boxes cover each slab than the one before.
        let mut steps = vec![0_i64; SLABS + 1];
        for at in 0..self.len {
            stop.check_at(at)?;
            let Aabb { min, max } = box_of(self.item(at));
            steps[slab(min)] += 1;
            steps[slab(max) + 1] -= 1;
        }
        let mut covering = 0;
        let is_empty = |&slab: &usize| {
            covering += steps[slab];
            covering == 0
        };
        let gaps: Vec<usize> = (0..SLABS).filter(is_empty).collect();
        let cut = gaps.iter().min_by_key(|it| it.abs_diff(SLABS / 2));
        let Some(&cut) = cut.filter(|_| 4 * gaps.len() >= 3 * SLABS) else { return Ok(None) };
        let mut sides = [(); 2].map(|()| (Vec::new(), Aabb::EMPTY));
        for at in 0..self.len {
            stop.check_at(at)?;
            let (item, own) = (self.item(at), box_of(self.item(at)));
            let (items, bounds) = &mut sides[usize::from(slab(own.min) >= cut)];
            items.push(item);
            *bounds = bounds.union(&own);
        }
        Ok(Some(sides.map(|(items, bounds)| Self {
            len: items.len(),
            items: Some(items),
            bounds,
            core: bounds,
        })))
    }
}

/// The box that leaves out a tenth of the sample on each side.
fn without_outliers(sample: &[Aabb]) -> Aabb {
    let side = |corner: fn(&Aabb) -> [f64; 3], share: f64| {
        [0, 1, 2]
            .map(|axis| quantile(sample.iter().map(|it| corner(it)[axis]), share).unwrap_or(0.0))
    };
    Aabb { min: side(|it| it.min, 0.1), max: side(|it| it.max, 0.9) }
}

pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values.get((share * values.len().saturating_sub(1) as f64).round() as usize).copied()
}
