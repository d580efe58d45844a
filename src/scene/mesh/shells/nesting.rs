//! Finds the closed shells that lie wholly within another, and so are cavities or islands in one.

use std::cell::Cell;
use std::cmp::Reverse;

use super::super::Listed;
use super::Role;
use super::faces::{Face, Faces, sorted};
use super::joining::Shell;
use super::survey::{ASKEW, Survey, tolerance};
use crate::geometry::ballot::{Ballot, Openness, Vote};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::{Bounds, Ray};
use crate::scene::bvh::any_leaf;

/// The most shells around one that are tried as its parent.
const MOST_PARENTS: usize = 8;
/// Where the boxes of long faces overlap, testing all pairs takes quadratic time. So after this many for
/// each face of two shells, an even sample of one's faces has decided.
const PAIRS_PER_FACE: usize = 4;
const FEWEST_SAMPLES: usize = 16;

/// How two surfaces stand to each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contact {
    Apart,
    Touching,
    Crossing,
}

/// `shells` must all be solid or open.
pub fn find_cavities(mesh: &Listed, faces: &Faces<'_>, shells: &mut [Shell]) {
    let survey = Survey::new(mesh, faces, shells);
    let members = sorted(shells.len(), faces.list.iter().map(|it| (it.shell, *it)), |_| ());
    let mut closed: Vec<&[Face]> = members.chunk_by(|a, b| a.shell == b.shell).collect();
    closed.retain(|own| shells[own[0].shell as usize].role == Role::Solid);
    // A shell's role follows from that of the one around it, which is larger.
    let size = |own: &&[Face]| shells[own[0].shell as usize].bounds.half_area().to_bits();
    closed.sort_by_key(|own| Reverse(size(own)));
    let has_open = shells.iter().any(|it| it.role == Role::Open);
    for own in closed {
        let (index, start) = (own[0].shell as usize, survey.points_beside(own)[0]);
        let is_cavity = match survey.parent(own, start, shells) {
            Some(parent) => parent.role == Role::Solid,
            // What a shell with holes encloses is less sure, so the winding must agree.
            None => {
                has_open && shells[index].faces_inwards && survey.is_enclosed(own, start, shells)
            }
        };
        shells[index].role = if is_cavity { Role::Cavity } else { Role::Solid };
    }
}

impl Survey<'_> {
    /// The innermost closed shell that `own` lies wholly within. Only in a cavity may it touch that,
    /// since a solid that is flush with another is a part of it.
    fn parent<'s>(&self, own: &[Face], start: [f32; 3], shells: &'s [Shell]) -> Option<&'s Shell> {
        let (bounds, mut seen) = (&shells[own[0].shell as usize].bounds, vec![own[0].shell]);
        let around =
            self.crossings(Ray::from_raw(start, ASKEW), bounds).filter_map(|(face, is_exit)| {
                let other = &shells[face.shell as usize];
                if other.role == Role::Open
                    || !other.bounds.contains(bounds)
                    || seen.contains(&face.shell)
                {
                    return None;
                }
                seen.push(face.shell);
                is_exit.then_some((face.shell, other))
            });
        around.take(MOST_PARENTS).find_map(|(index, other)| {
            let allowed =
                if other.role == Role::Cavity { Contact::Touching } else { Contact::Apart };
            let is_other = |it: &Face| it.shell == index;
            self.keeps_off((own, bounds), (&other.bounds, other.faces, is_other), allowed)
                .then_some(other)
        })
    }

    /// Whether open shells that face outwards enclose `own`.
    fn is_enclosed(&self, own: &[Face], start: [f32; 3], shells: &[Shell]) -> bool {
        let is_open = |face: &Face| shells[face.shell as usize].role == Role::Open;
        let mut ballot = Ballot::new(Openness::Holed);
        loop {
            let crossings =
                self.crossings(Ray::from_raw(start, ballot.direction()), &Bounds::EMPTY);
            let signs = crossings
                .filter(|it| is_open(it.0))
                .map(|(_, is_exit)| if is_exit { 1 } else { -1 });
            if let Some(outcome) =
                ballot.count(Vote { winding: signs.sum::<i32>().max(0), exits_first: None })
            {
                return outcome
                    && self.keeps_off(
                        (own, &shells[own[0].shell as usize].bounds),
                        (&Bounds::EMPTY, self.faces.list.len(), is_open),
                        Contact::Apart,
                    );
            }
        }
    }

    /// Whether no face of `own` comes closer than `allowed` to the `others` that `is_other` picks, whose
    /// shells' boxes hold `held`.
    fn keeps_off(
        &self,
        (own, bounds): (&[Face], &Bounds),
        (held, others, is_other): (&Bounds, usize, impl Fn(&Face) -> bool),
        allowed: Contact,
    ) -> bool {
        let pairs = Cell::new(0);
        let any_near = |around: Bounds, test: &dyn Fn([Vector; 3]) -> bool| {
            let enters =
                |link, it: &Bounds| it.overlaps(&around) && self.cover(link).contains(held);
            any_leaf(&self.tree.nodes[..], 0, &enters, &mut |pack| {
                let pack = &self.tree.packs[pack as usize];
                self.faces_in(pack).filter(|(_, it)| is_other(it)).any(|(lane, _)| {
                    pairs.update(|it| it + 1);
                    test(pack.triangle(lane).map(widen))
                })
            })
        };
        if !any_near(*bounds, &|other| plane_meets(other, bounds)) {
            return true;
        }
        let places = own.len().next_power_of_two();
        let scattered = (0..places).filter_map(|it| {
            own.get(it.reverse_bits().unbounded_shr(usize::BITS - places.ilog2()))
        });
        let has_time = |count: usize| {
            count < FEWEST_SAMPLES || pairs.get() < PAIRS_PER_FACE * (own.len() + others)
        };
        !scattered.enumerate().take_while(|it| has_time(it.0)).any(|(_, face)| {
            let points = self.faces.points(face);
            any_near(Bounds::around(points.map(narrow)), &|other| {
                contact([points, other]) > allowed
            })
        })
    }
}

/// Whether a triangle's plane comes within rounding of a box.
fn plane_meets(triangle: [Vector; 3], bounds: &Bounds) -> bool {
    let (normal, [min, max]) =
        (double::triangle_normal(triangle), [bounds.min, bounds.max].map(widen));
    let (middle, margin) = (
        double::scale(double::add(min, max), 0.5),
        tolerance(&triangle).max(tolerance(&[min, max])),
    );
    let reach = double::dot(normal.map(f64::abs), double::sub(max, middle).map(|it| it + margin));
    double::dot(normal, double::sub(middle, triangle[0])).abs() <= reach
}

/// By the widest gap between two triangles on any axis that could separate them.
fn contact(triangles: [[Vector; 3]; 2]) -> Contact {
    let edges =
        triangles.map(|[a, b, c]| [double::sub(b, a), double::sub(c, b), double::sub(a, c)]);
    let normals = triangles.map(double::triangle_normal);
    let factors = |index: usize| edges[index].into_iter().chain([normals[index]]);
    let axes = normals
        .into_iter()
        .chain(factors(0).flat_map(|a| factors(1).map(move |b| double::cross(a, b))));
    let (tolerance, mut found) = (tolerance(triangles.as_flattened()), Contact::Crossing);
    for axis in axes.filter(|&axis| axis != [0.0; 3]) {
        let [a, b] = triangles.map(|points| points.map(|it| double::dot(it, axis)));
        let beyond = |[p, q, r]: [f64; 3], [x, y, z]: [f64; 3]| p.min(q).min(r) - x.max(y).max(z);
        let gap = beyond(a, b).max(beyond(b, a)) / double::length(axis);
        if gap > tolerance {
            return Contact::Apart;
        } else if gap >= -tolerance {
            found = Contact::Touching;
        }
    }
    found
}
