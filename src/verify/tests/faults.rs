//! Faults planted in right results are caught, and named.

use fastrand::Rng;

use super::casts::{Results, on_the_cpu};
use super::worlds::{World, aimed_rays, ball, cube, random_transform, scene_of, unindexed};
use crate::geometry::{Camera, Ray, Rays, Rect, Transform};
use crate::scene::{Hit, HitLists, Query, Scene, Shape, ShapeId, Sort};
use crate::verify::{self, Reference, Report};

const NEAREST: usize = 0;
const ANY: usize = 1;
const ALL: usize = 2;

/// Right results beside spoiled ones.
struct Trial {
    reports: [Report; 3],
    /// For each kind of query, how many rays' results differ.
    changed: [usize; 3],
}

impl Trial {
    fn new(scene: &Scene, query: &Query, rays: Rays<'_>, spoiled: Results) -> Self {
        let right = on_the_cpu(scene, query, rays);
        let count =
            |differs: &dyn Fn(usize) -> bool| (0..rays.len()).filter(|&i| differs(i)).count();
        let changed = [
            count(&|i| right.nearest[i] != spoiled.nearest[i]),
            count(&|i| right.any[i] != spoiled.any[i]),
            count(&|i| right.all[i] != spoiled.all[i]),
        ];
        Self { reports: spoiled.reports(&Reference::new(scene), query, rays), changed }
    }

    /// Lets `spoil` edit each ray's whole list.
    fn editing(scene: &Scene, query: &Query, rays: &[Ray], spoil: impl Fn(&mut Vec<Hit>)) -> Self {
        let right = on_the_cpu(scene, query, rays.into()).all;
        let lists = right.iter().map(<[Hit]>::to_vec).map(|mut hits| {
            spoil(&mut hits);
            hits
        });
        Self::new(scene, query, rays.into(), Results::from_lists(query, lists))
    }

    /// At least `percent` of the changed rays are called wrong, the first for this reason.
    #[track_caller]
    fn catches(&self, kind: usize, percent: usize, reason: &str) -> &Self {
        let (report, changed) = (&self.reports[kind], self.changed[kind]);
        assert!(changed > 0 && report.wrong() <= changed, "{changed} changed\n{report}");
        assert!(report.wrong() * 100 >= changed * percent, "{changed} changed\n{report}");
        assert!(report.first_wrong()[0].reason().contains(reason), "{report}");
        self
    }
}

fn edited(query: Query, spoil: impl Fn(&mut Vec<Hit>)) -> Trial {
    let world = World::new(0);
    Trial::editing(&world.scene, &query, &world.random_rays, spoil)
}

fn each_hit(spoil: impl Fn(&mut Hit)) -> Trial {
    edited(Query::new(), |hits| hits.iter_mut().for_each(&spoil))
}

fn drop_first(hits: &mut Vec<Hit>) {
    hits.drain(..hits.len().min(1));
}

#[test]
fn a_skipped_hit_is_caught() {
    for sort in [Sort::Distance, Sort::Draw] {
        let trial = edited(Query::new().with_sort(sort), drop_first);
        for kind in [NEAREST, ANY, ALL] {
            trial.catches(kind, 99, "skipped");
        }
    }
    edited(Query::new(), |hits| _ = hits.pop()).catches(ALL, 99, "skipped");
}

#[test]
fn a_hit_that_is_not_there_is_caught() {
    let trial = edited(Query::new(), |hits| {
        if hits.is_empty() {
            hits.push(Hit::new(ShapeId::new(9), 0, 1.0, [0.0; 2], true));
        }
    });
    for kind in [NEAREST, ANY, ALL] {
        trial.catches(kind, 100, "certain miss");
    }
    each_hit(|hit| hit.shape += 1000).catches(NEAREST, 100, "certain miss");
    each_hit(|hit| hit.primitive += 1).catches(ALL, 100, "certain miss");
    edited(Query::new(), |hits| hits.push(Hit::MISS)).catches(ALL, 100, "certain miss");
}

#[test]
fn wrong_values_are_caught() {
    for kind in [NEAREST, ALL] {
        each_hit(|hit| hit.t *= 1.001).catches(kind, 97, "t is outside");
        each_hit(|hit| hit.t = f32::NAN).catches(kind, 100, "t is outside");
        each_hit(|hit| hit.u += 0.002).catches(kind, 97, "u or v");
        each_hit(|hit| (hit.u, hit.v) = (hit.v, hit.u)).catches(kind, 99, "u or v");
        each_hit(|hit| hit.flags ^= Hit::FRONT).catches(kind, 100, "face");
        each_hit(|hit| hit.order += 10).catches(kind, 100, "draw order");
        each_hit(|hit| hit.flags = Hit::UNFINISHED).catches(kind, 100, "unfinished");
    }
}

#[test]
fn a_wrong_order_or_a_repeat_is_caught() {
    for sort in [Sort::Distance, Sort::Draw] {
        let query = Query::new().with_sort(sort);
        edited(query, |hits| hits.reverse())
            .catches(ALL, 100, "order")
            .catches(NEAREST, 99, "skip");
        edited(query, |hits| hits.extend(hits.last().copied())).catches(ALL, 100, "repeated");
    }
}

#[test]
fn shapes_in_one_plane_must_tie_and_all_be_kept() {
    let tilted = Transform::at([0.1, 0.2, 5.0]).with_rotation([0.1, 0.2, 0.3, 0.9]);
    let layer = |order| Shape::from(Rect::new([9.0, 9.0]).with_transform(tilted)).with_order(order);
    let (scene, query) = (scene_of([0, 2, 1].map(layer)), Query::new());
    let rays = [0.0, 0.3, 0.7].map(|x| Ray::new([x, 0.0, 0.0], [0.1, 0.1, 1.0]));
    let trial = |spoil: fn(&mut Vec<Hit>)| Trial::editing(&scene, &query, &rays, spoil);
    trial(drop_first).catches(NEAREST, 100, "skipped").catches(ALL, 100, "skipped");
    trial(|hits| hits.dedup_by_key(|hit| hit.t)).catches(ALL, 100, "skipped");
    trial(|hits| hits[2].t = hits[2].t.next_up()).catches(ALL, 100, "tie");

    // Hits made with `Hit::new` carry no order, so the scene's must be used.
    let unordered = trial(|hits| hits.iter_mut().for_each(|hit| hit.order = 0));
    assert!(unordered.reports.iter().all(|report| report.agreed() == rays.len()));
    trial(|hits| {
        hits.iter_mut().for_each(|hit| hit.order = 0);
        hits.sort_by_key(|hit| hit.shape);
    })
    .catches(ALL, 100, "out of order");
}

#[test]
fn an_ignored_mask_range_or_culling_is_caught() {
    let (World { scene, random_rays, .. }, plain) = (World::new(0), Query::new());
    let rays = (&random_rays).into();
    for query in [
        plain.with_mask(2),
        plain.with_t_min(3.0),
        plain.with_t_max(3.0),
        plain.with_cull_back(true),
    ] {
        let trial = Trial::new(&scene, &query, rays, on_the_cpu(&scene, &plain, rays));
        for kind in [NEAREST, ANY, ALL] {
            trial.catches(kind, 99, "certain miss");
        }
    }
}

#[test]
fn an_ignored_clip_is_caught() {
    let (World { scene, random_rays, .. }, query) = (World::new(0), Query::new());
    let unclipped = scene_of(scene.iter().map(|(_, shape)| shape.clone().with_clip(None)));
    let rays = (&random_rays).into();
    Trial::new(&scene, &query, rays, on_the_cpu(&unclipped, &query, rays))
        .catches(NEAREST, 99, "certain miss")
        .catches(ALL, 99, "certain miss");
}

#[test]
fn an_ignored_far_plane_or_viewport_is_caught() {
    let (World { scene, camera, points, .. }, query) = (World::new(0), Query::new());
    for rays in [Rays::pixels(&camera).unwrap(), Rays::points(&camera, &points)] {
        let endless: Vec<Ray> = rays.iter().collect();
        let trial = Trial::new(&scene, &query, rays, on_the_cpu(&scene, &query, (&endless).into()));
        for kind in [NEAREST, ANY, ALL] {
            trial.catches(kind, 99, "certain miss");
        }
    }
}

#[test]
fn the_wrong_side_of_a_half_open_edge_is_caught() {
    let (scene, query) = (scene_of([Rect::new([10.0, 10.0])]), Query::new());
    let (overlay, points) = (Camera::overlay(), [[-5.0, 0.0], [5.0, 0.0]]);
    let rays = Rays::points(&overlay, &points);
    assert_eq!(verify::any(&scene, &query, rays, &[true, false]).agreed(), 2);
    assert_eq!(verify::any(&scene, &query, rays, &[false, true]).wrong(), 2);
}

#[test]
fn max_hits_and_the_truncated_flag_are_judged() {
    let layer = |z| Rect::new([2.0, 2.0]).with_transform(Transform::at([0.0, 0.0, z]));
    let scene = scene_of([1.0, 2.0, 3.0].map(layer));
    let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0])];
    let right = on_the_cpu(&scene, &Query::new(), (&rays).into()).all;
    let passes = |max_hits, kept: std::ops::Range<usize>, truncated| {
        let mut lists = HitLists::new();
        lists.push(&right[0][kept], truncated);
        verify::all(&scene, &Query::new().with_max_hits(max_hits), &rays, &lists).passed()
    };
    assert!(passes(2, 0..2, true) && passes(3, 0..3, false) && passes(4, 0..3, false));
    assert!(!passes(2, 0..2, false) && !passes(3, 0..3, true));
    assert!(!passes(2, 0..3, false) && !passes(2, 0..1, true) && !passes(2, 1..3, true));
}

#[test]
fn a_leak_at_any_edge_or_vertex_is_caught() {
    let random = &mut Rng::with_seed(1);
    let meshes = [ball(6, 9), cube(), unindexed(&ball(6, 9), u32::MAX), unindexed(&cube(), 3)];
    for (mesh, centre) in meshes.iter().flat_map(|mesh| [(mesh, 0.0), (mesh, 1000.0)]) {
        let transform = random_transform(random, [centre, 0.0, 0.0]);
        let scene = scene_of([mesh.placed(transform)]);
        let rays = aimed_rays(mesh, &transform, [0.1, 0.05, -0.08]);
        let trial = Trial::editing(&scene, &Query::new(), &rays, Vec::clear);
        for kind in [NEAREST, ANY, ALL] {
            assert_eq!(trial.changed[kind], rays.len());
            trial.catches(kind, 100, if centre == 0.0 { "leaks" } else { "" });
        }
    }
}

#[test]
fn a_leak_to_the_far_side_is_caught() {
    let (mesh, transform) = (ball(6, 9), random_transform(&mut Rng::with_seed(2), [0.0; 3]));
    let scene = scene_of([mesh.placed(transform)]);
    let outside = |ray: &Ray| Ray::new(ray.point_at(9.0), ray.direction().map(|v| -v));
    let rays: Vec<_> = aimed_rays(&mesh, &transform, [0.0; 3]).iter().map(outside).collect();
    let trial = Trial::editing(&scene, &Query::new(), &rays, drop_first);
    trial.catches(NEAREST, 100, "slips").catches(ALL, 100, "leaks");
    let culled = Trial::editing(&scene, &Query::new().with_cull_back(true), &rays, drop_first);
    culled.catches(NEAREST, 100, "").catches(ANY, 100, "");
}

#[test]
fn a_hit_on_the_surface_that_a_ray_starts_or_ends_on_is_caught() {
    let (mesh, query) = (ball(6, 9), Query::new());
    let scene = scene_of([mesh.placed(Transform::IDENTITY)]);
    let centre = |triangle| {
        let [a, b, c] = mesh.corners(triangle).unwrap().map(glam::Vec3::from);
        (a + b + c) / 3.0
    };
    let centres: Vec<_> = (18..108).map(centre).collect();
    let leaving: Vec<_> = centres.iter().map(|&on| Ray::new(on, on)).collect();
    let arriving: Vec<_> = centres.iter().map(|&on| [2.0 * on, on].map(<[f32; 3]>::from)).collect();
    for rays in [(&leaving).into(), Rays::segments(&arriving)] {
        let touching = query.with_touching(true);
        let trial = Trial::new(&scene, &query, rays, on_the_cpu(&scene, &touching, rays));
        for kind in [NEAREST, ANY, ALL] {
            trial.catches(kind, 100, "certain miss");
        }
    }
}

#[test]
fn a_near_surface_that_is_taken_for_the_ray_s_own_is_caught() {
    let scene = scene_of([cube().placed(Transform::IDENTITY)]);
    let rays = [Ray::new([0.3, 0.1, 1.0001], [0.0, 0.1, -1.0])];
    let trial = Trial::editing(&scene, &Query::new(), &rays, drop_first);
    trial.catches(NEAREST, 100, "skipped").catches(ALL, 100, "skipped");
}

#[test]
fn a_ray_that_slips_along_a_side_or_past_a_border_is_caught() {
    let scene = scene_of([cube().placed(Transform::IDENTITY)]);
    let at = [[-1.0, 0.3], [1.0, 0.3], [0.3, -1.0], [0.3, 1.0], [1.0, 1.0], [-1.0, -1.0]];
    let rays = at.map(|[x, y]| Ray::new([x, y, 5.0], [0.0, 0.0, -1.0]));
    let trial = Trial::editing(&scene, &Query::new(), &rays, Vec::clear);
    for kind in [NEAREST, ANY, ALL] {
        assert_eq!(trial.changed[kind], rays.len());
        trial.catches(kind, 100, "");
    }
}

#[test]
fn parity_is_caught_where_solids_overlap_and_below_a_hole() {
    let (vertices, triangles) = (cube().vertices().to_vec(), cube().triangles().to_vec());
    let moved = vertices.iter().map(|it| it.map(|v| v + 0.5));
    let both = triangles.iter().copied().chain(triangles.iter().map(|it| it.map(|v| v + 8)));
    let overlapping = crate::Mesh::new(vertices.iter().copied().chain(moved), both).unwrap();
    let holed = crate::Mesh::new(vertices, triangles[1..].iter().copied()).unwrap();
    for (mesh, point, is_inside) in [
        (&overlapping, [0.2, 0.3, 0.1], true),
        (&holed, [0.2, 0.3, 0.1], true),
        (&holed, [-0.5, 0.5, -9.0], false),
    ] {
        let reference = Reference::new(&scene_of([mesh.placed(Transform::IDENTITY)]));
        let judged = |found| reference.inside(&Query::new(), Rays::probes(&[point]), &[found]);
        assert_eq!((judged(is_inside).agreed(), judged(!is_inside).wrong()), (1, 1), "{point:?}");
    }
}

/// Which of the lists of `(triangle, uv, front)` pass, for a ray along z that meets them at t = 2.
fn verdicts<const N: usize>(
    vertices: &[[f32; 3]],
    triangles: &[[u32; 3]],
    lists: [&[(u32, [f32; 2], bool)]; N],
) -> [bool; N] {
    let mesh = crate::Mesh::new(vertices.iter().copied(), triangles.iter().copied()).unwrap();
    let reference = Reference::new(&scene_of([mesh.placed(Transform::IDENTITY)]));
    lists.map(|list| {
        let hit = |&(triangle, uv, front): &_| Hit::new(ShapeId::new(0), triangle, 2.0, uv, front);
        let mut lists = HitLists::new();
        lists.push(&list.iter().map(hit).collect::<Vec<_>>(), false);
        reference
            .all(&Query::new(), &[Ray::new([0.0, 0.0, -2.0], [0.0, 0.0, 1.0])], &lists)
            .passed()
    })
}

#[test]
fn a_shared_edge_counts_once_and_a_silhouette_twice() {
    let vertices = |x| [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [x, 0.0, 1.0]];
    let (triangles, first) = ([[0, 1, 2], [1, 0, 3]], (0, [0.5, 0.0], true));
    let second = (1, [0.5, 0.0], true);
    let crossing =
        verdicts(&vertices(-1.0), &triangles, [&[], &[first], &[second], &[first, second]]);
    assert_eq!(crossing, [false, true, true, false]);

    let second = (1, [0.5, 0.0], false);
    let touch = verdicts(&vertices(1.0), &triangles, [&[], &[first], &[second], &[first, second]]);
    assert_eq!(touch, [false, false, false, true]);
    assert_eq!(verdicts(&vertices(1.0), &triangles[..1], [&[], &[first]]), [false, true]);
}

#[test]
fn a_closed_fan_counts_once_and_so_does_an_open_one() {
    let star = [[0.0; 3], [1.0, 0.0, 0.0], [-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0]];
    let fan = [[0, 2, 1], [0, 3, 2], [0, 1, 3]];
    let hits = [0, 1, 2].map(|triangle| (triangle, [0.0; 2], true));
    let closed = verdicts(&star, &fan, [&[], &hits[..1], &hits[2..], &hits[1..], &hits]);
    assert_eq!(closed, [false, true, true, false, false]);
    assert_eq!(verdicts(&star, &fan[..2], [&[], &hits[..1]]), [false, true]);
}

#[test]
fn a_bad_query_or_length_does_not_pass_and_says_why() {
    let (scene, rays) = (Scene::new(), [Ray::default()]);
    let reports = [
        (verify::nearest(&scene, &Query::new(), &rays, &[]), "1 rays but 0 results"),
        (verify::all(&scene, &Query::new(), &rays, &HitLists::new()), "1 rays but 0 results"),
        (verify::any(&scene, &Query::new().with_t_min(-1.0), &rays, &[false]), "`t_min` is -1"),
    ];
    for (report, why) in reports {
        assert!(!report.passed() && report.to_string().contains(why), "{report}");
    }
}

#[test]
fn a_wrong_ray_is_described_in_full() {
    let scene = scene_of([Rect::new([10.0, 10.0])]);
    let (overlay, points) = (Camera::overlay(), [[1.0, 2.0]]);
    let report =
        verify::nearest(&scene, &Query::new(), Rays::points(&overlay, &points), &[Hit::MISS]);
    let expected = "\
FAILED: 1 ray, 0 agreed, 0 borderline, 0 undecidable, 1 wrong
ray 0: a certain hit is skipped
  found    no hit
  allowed  a certain hit on shape 0, primitive 0, order 0: t from 99.999756 to 100.000244, u = 1.0, v = 2.0, front
  ray      from [1.0, 2.0, -100.0] along [0.0, 0.0, 1.0]
  point    [1.0, 2.0]";
    assert_eq!(report.to_string(), expected);
}
