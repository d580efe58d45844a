//! A whole batch as a scene at some origin meets it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::rays::{Source, WorldRays};
use crate::blocks::{TASK, map_indices};
use crate::geometry::double::{self, Vector, narrow};
use crate::geometry::vector::max_abs;
use crate::geometry::{FanOrigin, Origin, OwnedRays, Ray, RayGen, Rays};
use crate::world::vectors::Reading;

#[derive(Clone)]
pub enum Rounded<'a> {
    /// Packed float32 that needs no change.
    InPlace(WorldRays<'a>),
    Owned(Arc<OwnedRays>),
}

impl Rounded<'_> {
    #[inline]
    pub fn as_rays(&self) -> Rays<'_> {
        match self {
            Self::InPlace(rays) => rays.in_place().expect("they were found to be packed"),
            Self::Owned(rays) => rays.as_rays(),
        }
    }

    pub fn to_owned_rays(&self) -> OwnedRays {
        match self {
            Self::InPlace(_) => self.as_rays().into(),
            Self::Owned(rays) => OwnedRays::sharing(rays),
        }
    }
}

impl<'a> WorldRays<'a> {
    fn in_place(&self) -> Option<Rays<'_>> {
        let ray_gen = match &*self.source {
            Source::Rays { starts, directions, are_normalised: false } => {
                RayGen::Zipped(starts.as_single()?, directions.as_single()?)
            }
            Source::Positions(points) => RayGen::Probes(points.as_single()?),
            Source::Packed(rays) => rays.as_rays().ray_gen,
            Source::Lent(rays) => RayGen::Slice(rays),
            _ => return None,
        };
        Some(Rays {
            filters: self.own_filters(),
            ..Rays { ray_gen, filters: None }.slice(self.range.clone())
        })
    }

    /// The rays from `origin`, in the form that they were given in. `None` if one starts beyond `zone`.
    pub(super) fn rounded(&self, origin: Origin, zone: f64) -> Option<Rounded<'a>> {
        let from = double::sub(origin.position(), self.zero);
        if from == [0.0; 3] && zone == f64::INFINITY && self.in_place().is_some() {
            return Some(match &*self.source {
                Source::Packed(all)
                    if all.as_rays().len() == self.len() && self.filters.is_none() =>
                {
                    Rounded::Owned(Arc::clone(all))
                }
                _ => Rounded::InPlace(self.clone()),
            });
        }
        let (is_far, limit, rows) = (AtomicBool::new(false), zone as f32, self.rows());
        let measured = |point: Vector| narrow(double::sub(point, from));
        let watched = |start: [f32; 3]| {
            // What is not finite hits nothing, wherever it is cast.
            if start.iter().fold(false, |is_far, it| is_far | (it.abs() > limit))
                && max_abs(start).is_finite()
            {
                is_far.store(true, Relaxed);
            }
            start
        };
        let start = |point: Vector| watched(measured(point));
        let moved = |ray: Ray| Ray::from_raw(start(double::widen(ray.origin())), ray.direction());
        macro_rules! each {
            ($row:ident => $item:expr) => {
                map_indices(rows.len(), TASK, |at| {
                    let $row = rows.start + at;
                    $item
                })
            };
        }
        let rays: OwnedRays = match &*self.source {
            Source::Rays { starts, directions, are_normalised } => {
                let [starts, directions] = [starts, directions].map(|it| Reading::of(&**it));
                let round =
                    |it| if *are_normalised { double::rounded_unit(it) } else { narrow(it) };
                each!(row => Ray::from_raw(start(starts.vector(row)), round(directions.vector(row)))).into()
            }
            Source::Packed(rays) => each!(row => moved(rays.as_rays().at(row))).into(),
            Source::Lent(rays) => each!(row => moved(rays[row])).into(),
            &Source::Segments([ref a, ref b], Some(width)) if rows.len() >= width => {
                let lines = rows.start / width..rows.end.div_ceil(width);
                let start = |at| start(a.vector((lines.start + at) * width));
                let starts = map_indices(lines.len(), TASK, start);
                let ends = map_indices(width, TASK, |at| measured(b.vector(at)));
                let pair = |row: usize| [starts[row / width - lines.start], ends[row % width]];
                OwnedRays::segments(each!(row => pair(row)))
            }
            Source::Segments(ends, _) => {
                let [a, b] = ends.each_ref().map(|it| Reading::of(&**it));
                OwnedRays::segments(each!(row => [start(a.vector(row)), measured(b.vector(row))]))
            }
            Source::Positions(points) => match points.as_grid() {
                Some(grid) => {
                    let grid = grid.measured_from(from);
                    grid.corners().into_iter().for_each(|corner| _ = watched(narrow(corner)));
                    Rays::from(&grid).slice(rows.clone()).into()
                }
                None => {
                    let points = Reading::of(&**points);
                    OwnedRays::probes(each!(row => start(points.vector(row))))
                }
            },
            Source::Fan { starts, turns, directions } => {
                let turns = if self.is_fixed { &[][..] } else { turns };
                let turn = |row: usize| turns.get(row).copied().unwrap_or(FanOrigin::at([0.0; 3]));
                let origins = each!(row => turn(row).with_position(start(starts.vector(row))));
                let first = if self.is_empty() { 0 } else { self.range.start % directions.len() };
                OwnedRays::part_of_fan(origins, &directions.rounded, [first, self.len()])
            }
            Source::Screen(camera, points) => {
                let own = camera.at(Origin::at(from)).ok()?;
                let [x, y, z, _] = own.lens.origin[0];
                watched([x, y, z]);
                let on_screen = |point| {
                    let [x, y, _] =
                        if camera.is_overlay() { measured(point) } else { narrow(point) };
                    watched(if camera.is_overlay() { [x, y, 0.0] } else { [0.0; 3] });
                    [x, y]
                };
                match points {
                    Some(points) => {
                        OwnedRays::points(&own, each!(row => on_screen(points.vector(row))))
                    }
                    None => Rays::pixels(&own).ok()?.slice(rows.clone()).into(),
                }
            }
        };
        let filters = self.own_filters().map(<[_]>::to_vec);
        (!is_far.into_inner()).then(|| Rounded::Owned(rays.with_matching_filters(filters).into()))
    }
}
