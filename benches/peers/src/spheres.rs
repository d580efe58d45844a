//! Sphere casts and overlaps beside parry3d, on a model and among capsules.

use parry3d::bounding_volume::Aabb;
use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhNode};
use parry3d::query::details::cast_shapes_support_map_support_map;
use parry3d::query::{self, DefaultQueryDispatcher, PointQuery, RayCast, ShapeCastOptions};
use parry3d::shape::{Ball, Capsule, CompositeShapeRef, TriMesh};
use planecast::ask::{Nearest, Overlaps};
use planecast::verify::Reference;
use planecast::{Backend, Caster, Collider, Hit, HitLists, Mesh, Query, Ray, Scene, Transform};
use rayon::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::moving::AGENTS;
use crate::options::Options;
use crate::parry::STRATEGIES;
use crate::report;
use crate::timing::{self, Entrant};
use crate::trial::{BLOCK, Found, Trial};

const QUERIES: usize = 100_000;
/// That of every model, once it is scaled.
const DIAGONAL: f32 = 100.0;
/// Answers differ if they are further apart than this share of the radius.
const TOLERANCE: f32 = 0.05;
/// More differ only if the two were not given the same work.
const MOST_DIFFERENT: f64 = 0.02;

/// A scene with spheres to cast in it. Overlaps are asked where their rays start.
struct Work {
    name: String,
    scene: Scene,
    rays: Vec<Ray>,
    radius: f32,
}

/// Prints a table. Returns whether every difference between the answers is explained.
pub fn run(options: &Options) -> Result<bool> {
    report::print_setup();
    println!("Speeds are millions of spheres a second.\n");
    println!(
        "| Scene | Radius | Job | parry3d's fastest setting | Its speed | planecast's | Ratio | Differ |"
    );
    println!("|---|--:|---|---|--:|--:|--:|--:|");
    let len = options.rays.unwrap_or(QUERIES);
    Ok(on_a_model(options.model.as_ref().unwrap_or(&Model::Town), len)? & among_capsules(len)?)
}

fn scatter(random: &mut fastrand::Rng, within: &Aabb) -> Vector {
    within.mins + within.extents() * Vector::from([(); 3].map(|()| random.f32()))
}

/// Spheres go from anywhere in the model's box, in any direction.
fn on_a_model(model: &Model, len: usize) -> Result<bool> {
    let ((vertices, triangles), mut random) = (model.triangles()?, fastrand::Rng::with_seed(1));
    // parry3d's tolerances are absolute, and on a model of a few centimetres it stops late.
    let size = Aabb::from_points(vertices.iter().copied().map(Vector::from)).extents().length();
    let vertices = Vec::from_iter(vertices.iter().map(|it| it.map(|x| x * (DIAGONAL / size))));
    let theirs =
        TriMesh::new(vertices.iter().copied().map(Vector::from).collect(), triangles.clone())?;
    let (mut scene, bounds) = (Scene::new(), theirs.local_aabb());
    scene.add(Mesh::new(vertices, triangles)?.placed(Transform::IDENTITY))?;
    let ray = |_| {
        let [from, to] = [(); 2].map(|()| scatter(&mut random, &bounds));
        Ray::new(from, (to - from).normalize())
    };
    let mut work =
        Work { name: model.name(), scene, rays: (0..len).map(ray).collect(), radius: 0.0 };
    let (mesh, mut is_explained) = (CompositeShapeRef(&theirs), true);
    for share in [0.002, 0.02] {
        let radius = share * bounds.extents().length();
        work.radius = radius;
        let cast = |ray: &Ray, found: &mut Vec<Found>| {
            let (start, ball) = (Pose::from_translation(ray.origin().into()), Ball::new(radius));
            let hit = mesh.cast_shape(
                &DefaultQueryDispatcher,
                &start,
                ray.direction().into(),
                &ball,
                options(),
            );
            found.extend(hit.map(|(_, it)| Found { t: it.time_of_impact, index: 0 }));
        };
        is_explained &=
            work.race(false, vec![Entrant::new("TriMesh", Each::new(&work.rays, cast))])?;
        let overlap = |ray: &Ray, found: &mut Vec<Found>| {
            let point = Vector::from(ray.origin());
            let distance =
                mesh.project_local_point(point, radius, false).map(|it| it.1.point.distance(point));
            found.extend(distance.filter(|&it| it <= radius).map(|t| Found { t, index: 0 }));
        };
        is_explained &=
            work.race(true, vec![Entrant::new("TriMesh", Each::new(&work.rays, overlap))])?;
    }
    Ok(is_explained)
}

/// People stand 5 m apart on average. Grenades fly level among them, and burst.
fn among_capsules(len: usize) -> Result<bool> {
    let (mut random, mut scene, side) =
        (fastrand::Rng::with_seed(1), Scene::new(), 5.0 * (AGENTS as f32).sqrt());
    let places =
        Vec::from_iter((0..AGENTS).map(|_| side * Vector::new(random.f32(), 0.0, random.f32())));
    for &place in &places {
        scene.add(Collider::Capsule { radius: 0.4, height: 1.8 }.placed(Transform::at(place)))?;
    }
    let air = Aabb::new(Vector::new(0.0, -0.9, 0.0), Vector::new(side, 0.9, side));
    let ray = |_| {
        let [from, to] = [(); 2].map(|()| scatter(&mut random, &air));
        Ray::new(from, to - from)
    };
    let (name, rays) = (format!("{AGENTS} capsules"), (0..len).map(ray).collect());
    let (mut work, body) = (Work { name, scene, rays, radius: 0.25 }, Capsule::new_y(0.5, 0.4));
    let boxes = Vec::from_iter(places.iter().map(|&it| body.aabb(&Pose::from_translation(it))));
    let (trees, places) =
        (STRATEGIES.map(|(name, strategy)| (name, Bvh::from_leaves(strategy, &boxes))), &places);

    let (mut entrants, radius) = (Vec::new(), work.radius);
    for ((name, tree), is_grown) in trees.iter().flat_map(|it| [(it, false), (it, true)]) {
        let cast = move |ray: &Ray, found: &mut Vec<Found>| {
            let (ray, margin) = (
                query::Ray::new(ray.origin().into(), ray.direction().into()),
                Vector::splat(radius),
            );
            let enter = |node: &BvhNode, best| {
                let grown = Aabb::new(node.mins() - margin, node.maxs() + margin);
                grown.cast_local_ray(&ray, best, true).unwrap_or(f32::MAX)
            };
            let touch = |leaf: u32, best| {
                let start = ray.origin - places[leaf as usize];
                if is_grown {
                    let grown = Capsule { radius: body.radius + radius, ..body };
                    return grown.cast_local_ray(&query::Ray::new(start, ray.dir), best, true);
                }
                let (start, ball) = (Pose::from_translation(start), Ball::new(radius));
                cast_shapes_support_map_support_map(&start, ray.dir, &body, &ball, options())
                    .map(|it| it.time_of_impact)
            };
            found.extend(
                tree.find_best(f32::MAX, enter, touch).map(|(index, t)| Found { t, index }),
            );
        };
        let way = if is_grown { "rays at grown capsules" } else { "shape casts" };
        entrants.push(Entrant::new(format!("{name} Bvh, {way}"), Each::new(&work.rays, cast)));
    }
    let is_explained = work.race(false, entrants)?;

    work.radius = 5.0;
    let (mut entrants, radius) = (Vec::new(), work.radius);
    for (name, tree) in &trees {
        let overlap = move |ray: &Ray, found: &mut Vec<Found>| {
            let (point, first) = (Vector::from(ray.origin()), found.len());
            for index in tree.intersect_aabb(&Aabb::from_half_extents(point, Vector::splat(radius)))
            {
                let t = body.distance_to_local_point(point - places[index as usize], true);
                found.extend((t <= radius).then_some(Found { t, index }));
            }
            found[first..].sort_unstable_by(|a, b| a.t.total_cmp(&b.t));
        };
        entrants.push(Entrant::new(format!("{name} Bvh"), Each::new(&work.rays, overlap)));
    }
    Ok(is_explained & work.race(true, entrants)?)
}

/// It need not work out a contact where the sphere starts in overlap.
fn options() -> ShapeCastOptions {
    ShapeCastOptions { compute_impact_geometry_on_penetration: false, ..Default::default() }
}

impl Work {
    /// Prints a row, and returns whether the answers agree.
    fn race(&self, is_overlaps: bool, theirs: Vec<Entrant<'_>>) -> Result<bool> {
        let (caster, len) = (Caster::builder().backend(Backend::Cpu).build()?, self.rays.len());
        let points = Vec::from_iter(self.rays.iter().map(Ray::origin));
        let new = || Own {
            work: self,
            caster: &caster,
            points: &points,
            is_overlaps,
            hits: vec![Hit::MISS; len],
            lists: HitLists::new(),
        };
        let fastest = timing::race(vec![vec![Entrant::new("", new())], theirs]);
        let [ours, theirs] = [0, 1].map(|team| len as f64 / fastest[team].median_seconds() / 1e6);

        // parry3d's iteration stops short of a hit by as much as a tenth of the way. So only `verify`, which
        // every answer must pass, can tell whether a sphere went too far.
        let is_apart = |ours: f32, theirs: f32| {
            let lead = if is_overlaps { (theirs - ours).abs() } else { theirs - ours };
            lead > TOLERANCE * self.radius
        };
        let differs = |&ray: &usize| {
            let [a, b] = [0, 1].map(|team| {
                let mut found = Vec::new();
                fastest[team].trial.read(ray, &mut found);
                found
            });
            a.len() != b.len() || a.iter().zip(b).any(|(a, b)| is_apart(a.t, b.t))
        };
        let (differ, mut own) = ((0..len).into_par_iter().filter(differs).count(), new());
        let (job, setting) =
            (if is_overlaps { "overlaps" } else { "sphere casts" }, &fastest[1].setting);
        println!(
            "| {} | {:.3} | {job} | {setting} | {theirs:.2} | {ours:.2} | {:.2} | {differ} of {len} |",
            self.name,
            self.radius,
            ours / theirs
        );
        Ok(own.passes() && differ as f64 <= MOST_DIFFERENT * len as f64)
    }
}

struct Own<'a> {
    work: &'a Work,
    caster: &'a Caster,
    points: &'a [[f32; 3]],
    is_overlaps: bool,
    hits: Vec<Hit>,
    lists: HitLists,
}

impl Own<'_> {
    fn query(&self) -> Query {
        Query::new().with_radius(self.work.radius)
    }

    fn passes(&mut self) -> bool {
        self.run();
        let (reference, points) =
            (Reference::new(&self.work.scene), planecast::Positions(self.points));
        let report = match self.is_overlaps {
            true => reference.check(Overlaps(self.query()), points, &self.lists),
            false => reference.check(Nearest(self.query()), &self.work.rays, &self.hits),
        };
        if !report.passed() {
            eprintln!("{report}");
        }
        report.passed()
    }
}

impl Trial for Own<'_> {
    fn run(&mut self) {
        let (Work { scene, rays, .. }, query) = (self.work, self.query());
        let run = match self.is_overlaps {
            true => self.caster.cast_into(
                scene,
                Overlaps(query),
                planecast::Positions(self.points),
                &mut self.lists,
            ),
            false => self.caster.cast_into(scene, Nearest(query), rays, &mut self.hits),
        };
        run.expect("the query is sound");
    }

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        let own = if self.is_overlaps { &self.lists[ray] } else { &self.hits[ray..=ray] };
        hits.extend(
            own.iter().filter_map(|it| Some(Found { t: it.t(), index: it.shape()?.index() })),
        );
    }
}

/// A peer that takes one sphere at a time. Each block keeps its hits, and where each sphere's end.
struct Each<'a, F> {
    rays: &'a [Ray],
    find: F,
    blocks: Vec<(Vec<Found>, Vec<usize>)>,
}

impl<'a, F: Fn(&Ray, &mut Vec<Found>) + Sync> Each<'a, F> {
    fn new(rays: &'a [Ray], find: F) -> Self {
        Self { rays, find, blocks: vec![Default::default(); rays.len().div_ceil(BLOCK)] }
    }
}

impl<F: Fn(&Ray, &mut Vec<Found>) + Sync> Trial for Each<'_, F> {
    fn run(&mut self) {
        self.blocks.par_iter_mut().zip(self.rays.par_chunks(BLOCK)).for_each(
            |((found, ends), rays)| {
                found.clear();
                ends.clear();
                ends.push(0);
                for ray in rays {
                    (self.find)(ray, found);
                    ends.push(found.len());
                }
            },
        );
    }

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        let (found, ends) = &self.blocks[ray / BLOCK];
        hits.extend(&found[ends[ray % BLOCK]..ends[ray % BLOCK + 1]]);
    }
}
