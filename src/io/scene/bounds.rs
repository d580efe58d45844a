//! The exact bounds of a surface's instances, without moving every vertex of each.

use std::array::from_fn;

use crate::geometry::double::{self, Vector};
use crate::io::model::{Aabb, Affine, Surface};

/// With more rotated instances than this, sorting the points into a tree repays its cost.
const FEW_INSTANCES: usize = 16;
const LEAF_POINTS: usize = 32;

pub fn grow<'a>(bounds: &mut Aabb, surface: &Surface, instances: impl Iterator<Item = &'a Affine>) {
    let Some(corners) = surface.bounds.corners() else { return };
    let keeps_axes = |it: &&Affine| {
        (0..3).all(|axis| it.row(axis).iter().filter(|&&value| value != 0.0).count() <= 1)
    };
    let (upright, rotated): (Vec<&Affine>, Vec<&Affine>) = instances.partition(keeps_axes);
    for affine in upright {
        corners.iter().for_each(|&corner| bounds.grow(affine.apply(corner)));
    }
    if rotated.len() <= FEW_INSTANCES {
        for affine in rotated {
            surface.points().for_each(|point| bounds.grow(affine.apply(point)));
        }
        return;
    }
    let mut points: Vec<Vector> = surface.points().collect();
    let tree = KdTree::new(&mut points);
    for affine in rotated {
        let furthest = |sign: f64, known: Vector| {
            from_fn(|axis| {
                let (shift, known) = (affine.translation[axis], known[axis]);
                let least = sign * (known - shift);
                let reach = tree.reach(double::scale(affine.row(axis), sign), least);
                if reach > least { sign * reach + shift } else { known }
            })
        };
        *bounds = Aabb { min: furthest(-1.0, bounds.min), max: furthest(1.0, bounds.max) };
    }
}

struct KdTree<'a> {
    bounds: Aabb,
    content: Content<'a>,
}

enum Content<'a> {
    Points(&'a [Vector]),
    Halves(Box<[KdTree<'a>; 2]>),
}

impl<'a> KdTree<'a> {
    fn new(points: &'a mut [Vector]) -> Self {
        let bounds = Aabb::around(points.iter().copied());
        if points.len() <= LEAF_POINTS {
            return Self { bounds, content: Content::Points(points) };
        }
        let (size, middle) = (double::sub(bounds.max, bounds.min), points.len() / 2);
        let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
        points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        let (low, high) = points.split_at_mut(middle);
        Self { bounds, content: Content::Halves(Box::new([low, high].map(Self::new))) }
    }

    /// The greatest dot product of `direction` with a point, or `least` if that is greater.
    fn reach(&self, direction: Vector, least: f64) -> f64 {
        match &self.content {
            Content::Points(points) => {
                points.iter().map(|&point| double::dot(direction, point)).fold(least, f64::max)
            }
            Content::Halves(halves) => {
                let mut halves = halves.each_ref().map(|it| (it.bounds.reach(direction), it));
                if halves[0].0 < halves[1].0 {
                    halves.reverse();
                }
                halves.into_iter().fold(least, |least, (most, half)| {
                    if most > least { half.reach(direction, least) } else { least }
                })
            }
        }
    }
}
