//! Whether a ray starts inside something. Twin of `shaders/inside.wgsl`.
//!
//! Its signed crossings decide for colliders and closed [shells](crate::scene::mesh::Shells). If those
//! leave the point outside and the scene has open shells, more rays from it [vote](Ballot).

use crate::cpu::collect::{Collector, Interest, NOWHERE};
use crate::cpu::scene::SceneCast;
use crate::cpu::tiles::{FEWEST_POINTS, Tiled};
use crate::cpu::voxels::{self, FEWEST_LAYERS};
use crate::error::{Flaw, Result};
use crate::geometry::ballot::{Ballot, Openness, Vote};
use crate::geometry::rounding::off_seams;
use crate::geometry::{Bounds, OwnedRays, Ray, RayGen, Rays};
use crate::job::kind::question;
use crate::job::{Input, Output, PerRay, QueryKind, Scalar};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::mesh::{Part, Role};
use crate::scene::{Hit, Mesh, Query};
use crate::verify::{Report, Trial};

question! {
    /// Whether each of some [`Positions`](crate::Positions) is inside a mesh or a collider, as a person
    /// looking at it would say.
    ///
    /// Solids that overlap are their union, a shell within another of its mesh is a cavity, and holes
    /// change nothing. Planes, rectangles and open sheets enclose nothing. The query's mask chooses the
    /// shapes, and it must not cull. A ray stands for its start. With a range or a segment, the answer
    /// is whether the two ends lie on different sides.
    Inside -> Vec<bool>
}

impl QueryKind for Inside {
    type Answers = [bool];

    const ID: u8 = 4;
    const INPUT: Input = Input::Positions;
    const COUNTS: Option<Output> = Some(Output::word("inside"));
    const COST: f64 = 1.5;
    const ALWAYS_TOUCHES: bool = true;

    fn check(query: &Query) -> Result<(), Flaw> {
        if query.cull_back() {
            return Err(Flaw::new(
                "cull_back",
                "is set, but an inside test needs both faces; unset it",
            ));
        }
        Ok(())
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [bool]) -> Result<()> {
        let is_closed = cast.scene.store().meshes.openness() == Openness::Closed;
        match rays.ray_gen {
            RayGen::Cells(cells)
                if is_closed
                    && (FEWEST_LAYERS..=cells.len).contains(&cells.grid.shape()[2])
                    && rays.filters.is_none()
                    && !cast.is_one_by_one()
                    && !has_a_range(cast, &rays, 0) =>
            {
                voxels::fill(cast, cells, answers, &|points, answers| {
                    probe(cast, Rays::probes(points), answers);
                });
            }
            _ => cast.share_out(rays, answers, probe),
        }
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut [bool],
    ) -> Result<usize> {
        target.read_counts(from, rays, answers, |count| count != 0)
    }

    fn judge(trial: &Trial<'_>, answers: &[bool]) -> Report {
        trial.inside(answers)
    }
}

impl PerRay for Inside {
    type Value = bool;

    const NAME: &str = "inside";
    const HELP: &str = "Whether each point is inside a mesh or a collider";
    const COLUMN: &str = "inside";
    const SCALAR: Scalar = Scalar::Flag;
    const NOTHING: bool = false;

    fn merge(kept: bool, found: bool, _: f64) -> bool {
        kept | found
    }
}

/// Answers on this thread.
fn probe(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [bool]) {
    let points: Vec<[f32; 3]>;
    let (store, mut rays) = (cast.scene.store(), rays);
    if let (RayGen::Cells(_), _) | (RayGen::Probes(_), true) = (rays.ray_gen, store.has_seams()) {
        let moved = |point| if store.has_seams() { off_seams(point) } else { point };
        points = rays.iter().map(|it| moved(it.origin())).collect();
        rays.ray_gen = RayGen::Probes(&points);
    }
    let has_open_shells = store.meshes.openness() > Openness::Closed;
    let (found, mut voters) = (Crossings::of(cast, rays, false), Vec::new());
    for (index, (answer, found)) in answers.iter_mut().zip(found).enumerate() {
        *answer = found.is_in_solid;
        if !found.is_in_solid && (has_open_shells || found.is_in_cavity) {
            match has_a_range(cast, &rays, index) {
                true => *answer = found.is_in_cavity || found.open % 2 != 0,
                false if found.is_in_cavity => {}
                false => voters.push((index, found.vote())),
            }
        }
    }
    vote(cast, rays, voters, answers);
}

/// Such a ray asks only whether its two ends lie on different sides.
fn has_a_range(cast: &SceneCast<'_>, rays: &Rays<'_>, index: usize) -> bool {
    let filter = rays.filter(index).within(&cast.query().filter());
    filter.t_min > 0.0 || filter.t_max.min(rays.with_t_max(index).1) < f32::MAX
}

/// Holds the vote of each of some rays, which come with their own.
fn vote(cast: &SceneCast<'_>, rays: Rays<'_>, voters: Vec<(usize, Vote)>, answers: &mut [bool]) {
    let (bounds, is_probe) =
        (cast.scene.store().tree().nodes[0].bounds(), matches!(rays.ray_gen, RayGen::Probes(_)));
    let start = |(index, winding)| {
        let (ray, mut ballot) = (rays.at(index), Ballot::new(cast.scene.store().meshes.openness()));
        if is_probe {
            ballot.count(winding);
        }
        let may_win = ray.is_valid() && bounds.contains(&Bounds::around([ray.origin()]));
        may_win.then_some((index, ray.origin(), ballot))
    };
    let mut voters: Vec<_> = voters.into_iter().filter_map(start).collect();
    while let Some((.., first)) = voters.first() {
        let (direction, points) = (first.direction(), Vec::from_iter(voters.iter().map(|it| it.1)));
        let filters =
            rays.filters.map(|_| Vec::from_iter(voters.iter().map(|it| rays.filter(it.0))));
        let windings: Vec<_> = if points.len() >= FEWEST_POINTS {
            let tiled = Tiled::parallel(direction, &points, filters.as_deref());
            let found = Crossings::of(cast, tiled.rays(), true);
            tiled.places.iter().map(|&place| found[place as usize].vote()).collect()
        } else {
            let own: OwnedRays =
                points.iter().map(|&point| Ray::from_raw(point, direction)).collect();
            let found = Crossings::of(cast, own.with_matching_filters(filters).as_rays(), true);
            found.iter().map(Crossings::vote).collect()
        };
        let mut windings = windings.into_iter();
        voters.retain_mut(|(index, _, ballot)| {
            let outcome = windings.next().and_then(|winding| ballot.count(winding));
            answers[*index] = outcome == Some(true);
            outcome.is_none()
        });
    }
}

/// What one ray's crossings say.
#[derive(Clone, Copy, Default)]
struct Crossings {
    /// Whether it leaves more solids of some one shape than cavities, and the reverse.
    is_in_solid: bool,
    is_in_cavity: bool,
    /// Its exits less its entries, through the open shells of all shapes.
    open: i32,
    /// The inverse of the bits of the first one's `t`, times two, plus one if it is an exit.
    first_open: u32,
}

impl Crossings {
    fn vote(&self) -> Vote {
        Vote {
            winding: self.open,
            exits_first: (self.first_open != 0).then_some(self.first_open % 2 == 1),
        }
    }

    fn of(cast: &SceneCast<'_>, rays: Rays<'_>, is_vote: bool) -> Vec<Self> {
        let mut found = vec![Self::default(); rays.len()];
        cast.collect(
            rays,
            &mut found,
            |_| Windings { is_vote, ..Windings::default() },
            |it| it.found,
        );
        found
    }
}

#[derive(Default)]
struct Windings {
    /// A vote must see every crossing.
    is_vote: bool,
    found: Crossings,
    /// Exits less entries on this body, by [`Role`].
    on_body: [i32; 4],
}

impl Windings {
    #[inline(always)]
    fn cross(&mut self, hit: Hit, part: Part) {
        let is_exit = hit.is_front() == part.is_flipped();
        self.on_body[part.role() as usize] += if is_exit { 1 } else { -1 };
        if part.role() == Role::Open {
            let rank = !hit.t().to_bits() << 1 | u32::from(is_exit);
            self.found.first_open = self.found.first_open.max(rank);
        }
    }
}

impl Collector for Windings {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;
    const TAKES_NEAR_MISSES: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::Every
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.found.is_in_solid && !self.is_vote { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {}

    fn offer_near_miss(&mut self, _: Hit) {}

    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        self.cross(hit, Part::COLLIDER);
    }

    #[inline(always)]
    fn offer_on_mesh(&mut self, hit: Hit, mesh: &Mesh) {
        self.cross(hit, mesh.0.shells().part(hit.primitive));
    }

    #[inline(always)]
    fn leave_body(&mut self) {
        let on_body = std::mem::take(&mut self.on_body);
        let [solids, cavities] =
            [Role::Solid, Role::Cavity].map(|role| on_body[role as usize].abs());
        self.found.is_in_solid |= solids > cavities;
        self.found.is_in_cavity |= cavities > solids;
        self.found.open += on_body[Role::Open as usize];
    }
}
