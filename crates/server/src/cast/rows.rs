//! Each answer's rows, with the command line's columns.

use std::sync::Arc;

use axum::body::Body;
use glam::Vec3;
use planecast::{Hit, Origin, OwnedRays, Ray};

use super::answer::{Answer, Target};
use super::columns::{Cell, Column, Columns};
use crate::queue::Permit;

struct Table {
    target: Target,
    answer: Answer,
    /// Only if the rows have points.
    rays: Option<OwnedRays>,
    /// For lists, the ray of each hit.
    owners: Vec<usize>,
    _permit: Permit,
}

type Cells = &'static [(&'static str, fn(&Table, usize) -> Option<Cell>)];

const RAY: Cells = &[("ray", |table, row| whole(table.ray_of(row) as u64))];
const HIT: Cells = &[("hit", |table, row| whole(table.is_hit(row)))];
const POINT: Cells = &[
    ("t", |table, row| table.t(row).map(Cell::Single)),
    ("x", |table, row| table.coordinate(row, 0)),
    ("y", |table, row| table.coordinate(row, 1)),
    ("z", |table, row| table.coordinate(row, 2)),
];
const SURFACE: Cells = &[
    ("shape", |table, row| whole(table.hit(row)?.shape()?.index())),
    ("primitive", |table, row| whole(table.hit(row)?.primitive())),
    ("u", |table, row| Some(Cell::Single(table.hit(row)?.uv()[0]))),
    ("v", |table, row| Some(Cell::Single(table.hit(row)?.uv()[1]))),
    ("front", |table, row| whole(table.hit(row)?.is_front())),
];
const NORMAL: Cells = &[
    ("nx", |table, row| Some(Cell::Single(table.normal(row)?[0]))),
    ("ny", |table, row| Some(Cell::Single(table.normal(row)?[1]))),
    ("nz", |table, row| Some(Cell::Single(table.normal(row)?[2]))),
];
const COUNT: Cells = &[("count", |table, row| whole(table.count(row)?))];
const SUM: Cells = &[
    ("origin", |_, row| whole(row as u64)),
    ("hits", |table, row| whole(table.count(row)?)),
    ("weight", |table, row| match &table.answer {
        Answer::Sum(sums) => Some(Cell::Single(sums[row].weight())),
        _ => None,
    }),
];

fn whole(number: impl Into<u64>) -> Option<Cell> {
    Some(Cell::Whole(number.into()))
}

pub fn body(
    target: Target,
    answer: Answer,
    rays: Option<OwnedRays>,
    has_normals: bool,
    permit: Permit,
) -> Body {
    let mut owners = Vec::new();
    let (rows, groups): (usize, &[Cells]) = match &answer {
        Answer::Plane(enter) => (enter.len(), &[RAY, HIT, POINT]),
        Answer::Nearest(hits) => (hits.len(), &[RAY, HIT, POINT, SURFACE]),
        Answer::Any(hits) => (hits.len(), &[RAY, HIT]),
        Answer::Sum(sums) => (sums.len(), &[SUM]),
        Answer::Count(counts) => (counts.len(), &[RAY, COUNT]),
        Answer::All(lists) => {
            owners.extend(
                lists.iter().enumerate().flat_map(|(ray, hits)| hits.iter().map(move |_| ray)),
            );
            (owners.len(), &[RAY, HIT, POINT, SURFACE])
        }
    };
    let table = Arc::new(Table { target, answer, rays, owners, _permit: permit });
    let columns = groups.iter().chain(has_normals.then_some(&NORMAL)).copied().flatten().map(
        |&(name, cell)| {
            let table = Arc::clone(&table);
            (name, Box::new(move |row| cell(&table, row)) as Column)
        },
    );
    Columns(columns.collect()).body(rows)
}

impl Table {
    fn ray_of(&self, row: usize) -> usize {
        self.owners.get(row).copied().unwrap_or(row)
    }

    fn ray(&self, row: usize) -> Option<Ray> {
        self.rays.as_ref()?.as_rays().get(self.ray_of(row))
    }

    fn hit(&self, row: usize) -> Option<&Hit> {
        match &self.answer {
            Answer::Nearest(hits) => hits.get(row).filter(|hit| hit.is_hit()),
            Answer::All(lists) => lists.hits().get(row),
            _ => None,
        }
    }

    fn is_hit(&self, row: usize) -> bool {
        match &self.answer {
            Answer::Plane(enter) => enter[row] > 0.0,
            Answer::Any(hits) => hits[row],
            _ => self.hit(row).is_some(),
        }
    }

    fn count(&self, row: usize) -> Option<u32> {
        match &self.answer {
            Answer::Count(counts) => Some(counts[row]),
            Answer::Sum(sums) => Some(sums[row].hits()),
            _ => None,
        }
    }

    /// A plane's is reported for a miss too.
    fn t(&self, row: usize) -> Option<f32> {
        if let Answer::Plane(enter) = &self.answer {
            Some(enter[row])
        } else {
            self.hit(row).map(Hit::t)
        }
    }

    fn coordinate(&self, row: usize, axis: usize) -> Option<Cell> {
        let (ray, t) = (self.ray(row)?, self.t(row).filter(|_| self.is_hit(row))?);
        let point = match &self.target {
            Target::Plane(..) => ray.point_at(t),
            Target::Scene(version, ..) => version.scene.point_at(&ray, self.hit(row)?)?,
        };
        Some(match self.target.origin() {
            origin if origin == Origin::ZERO => Cell::Single(point[axis]),
            origin => Cell::Double(origin.world_point(point)[axis]),
        })
    }

    fn normal(&self, row: usize) -> Option<[f32; 3]> {
        match &self.target {
            Target::Plane(plane, ..) => {
                // In f64, since a plane's normal may have any length.
                self.is_hit(row)
                    .then(|| Vec3::from(plane.normal()).as_dvec3().normalize().as_vec3().into())
            }
            Target::Scene(version, ..) => version.scene.normal_at(&self.ray(row)?, self.hit(row)?),
        }
    }
}
