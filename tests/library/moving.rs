//! Scenes that change on every tick.

use std::sync::LazyLock;

use planecast::bench::closed_mesh;
use planecast::verify::Reference;
use planecast::{
    Collider, Geometry, Hit, Mesh, Plane, Precision, Query, Ray, Rays, Scene, Shape, ShapeId, Sort,
    Transform,
};
use proptest::prelude::*;

use super::random_scene::Random;
use super::{assert_refused, casters};

/// The same shapes under the same ids, on meshes that are built anew.
fn afresh(scene: &Scene) -> Scene {
    let mut fresh = Scene::new();
    let end = scene.iter().last().map_or(0, |(id, _)| id.index() + 1);
    for id in (0..end).map(ShapeId::new) {
        let Some(shape) = scene.get(id) else {
            fresh.add(Plane::default()).unwrap();
            fresh.remove(id).unwrap();
            continue;
        };
        let shape = match shape.geometry() {
            Geometry::Mesh(mesh, transform) => {
                let mesh = Mesh::new(mesh.vertices().to_vec(), mesh.triangles().to_vec()).unwrap();
                let built =
                    mesh.placed(*transform).with_layers(shape.layers()).with_order(shape.order());
                built.with_two_sided(shape.is_two_sided())
            }
            _ => shape.clone(),
        };
        fresh.add(shape).unwrap();
    }
    fresh
}

/// Some edits are refused, such as removing a clip. They must change nothing.
fn edit(scene: &mut Scene, kind: u8, random: &mut Random) -> planecast::Result<()> {
    let (id, shape) = (random.id_in(scene).unwrap_or(ShapeId::new(0)), random.shape(scene));
    let reach = [0.01, 0.3, 4.0][random.rng.usize(..3)];
    let mut nudged = |at: [f32; 3]| at.map(|it| it + reach * (random.rng.f32() - 0.5));
    match kind {
        0 => scene.add(shape).map(drop),
        1 => scene.remove(id).map(drop),
        2 => scene.replace(id, shape),
        3 => scene.set_transform(id, random.transform()),
        4 => scene.set_layers(id, random.rng.u32(..8)),
        5 => {
            let placed = scene.iter().filter_map(|(id, shape)| Some((id, shape.transform()?)));
            let moves: Vec<_> =
                placed.map(|(id, at)| (id, at.with_position(nudged(at.position())))).collect();
            scene.set_transforms(&moves)
        }
        _ => {
            let mesh_of = |(id, shape): (_, &Shape)| match shape.geometry() {
                Geometry::Mesh(mesh, _) => Some((id, mesh.clone())),
                _ => None,
            };
            let Some((id, mesh)) = scene.iter().filter(|it| it.0 >= id).find_map(mesh_of) else {
                return Ok(());
            };
            scene.set_vertices(id, mesh.vertices().iter().map(|&vertex| nudged(vertex)))
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_edits_give_the_answers_of_a_scene_built_afresh(seed: u64, steps in prop::collection::vec(0..10_u8, 1..80)) {
        static CASTERS: LazyLock<Vec<crate::Unaided>> = LazyLock::new(|| casters(Precision::Fast));
        let mut random = Random::new(seed);
        let mut scene = random.scene(120);
        let (mut snapshot, mut reference) = (scene.clone(), Reference::new(&scene));
        for step in steps.into_iter().chain([9]) {
            match step {
                ..7 => drop(edit(&mut scene, step, &mut random)),
                7 => snapshot = scene.clone(),
                8 => std::mem::swap(&mut scene, &mut snapshot),
                _ => {
                    let (query, rays, fresh) = (random.query(Sort::Draw), random.rays(100), afresh(&scene));
                    reference.update(&scene);
                    for caster in CASTERS.iter() {
                        let [lists, expected] = [&scene, &fresh].map(|it| caster.all(it, &query, &rays).unwrap());
                        prop_assert!(lists.iter().eq(expected.iter()));
                        let report = reference.all(&query, &rays, &lists);
                        prop_assert!(report.passed() && report.is_conclusive(), "{}", report);
                    }
                    let hits = CASTERS[0].nearest(&fresh, &query, &rays).unwrap();
                    for (ray, hit) in rays.iter().zip(hits) {
                        prop_assert_eq!(scene.raycast(ray, &query, |_, _| true).unwrap().unwrap_or(Hit::MISS), hit);
                    }
                }
            }
        }
    }
}

#[test]
fn a_crowd_that_moves_on_several_threads_is_hit_where_it_is() {
    let (mut random, mut scene) = (Random::new(6), Scene::new());
    let ball = |random: &mut Random| Collider::Sphere { radius: 0.05 }.placed(random.transform());
    let ids = Vec::from_iter((0..1500).map(|_| scene.add(ball(&mut random)).unwrap()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let (rays, query) = (random.rays(1000), Query::new());
    let cast = |scene: &Scene| {
        Vec::from_iter(rays.iter().map(|ray| scene.raycast(ray, &query, |_, _| true).unwrap()))
    };
    for tick in 0..6 {
        // Some move twice, some vanish or come back, and on one tick the tree is behind.
        let to_move = |&id: &ShapeId| match random.rng.u8(..8) {
            0 => (id, random.transform().with_scale([0.0; 3])),
            _ => (id, random.transform()),
        };
        let moves = Vec::from_iter(ids[100..].iter().chain(&ids[..700]).map(to_move));
        if tick == 3 {
            scene.add(ball(&mut random)).unwrap();
        }
        let snapshot = (tick == 4).then(|| (scene.clone(), cast(&scene)));
        pool.install(|| scene.set_transforms(&moves)).unwrap();
        let hits = cast(&scene);
        assert!(hits.iter().flatten().count() > 20);
        assert_eq!(hits, cast(&afresh(&scene)));
        assert!(snapshot.is_none_or(|(scene, before)| cast(&scene) == before));
    }
}

#[test]
fn memory_stays_flat_over_100_000_ticks() {
    let mut random = Random::new(3);
    let (mut scene, ray) = (Scene::new(), random.rays(1)[0]);
    let mut ids: Vec<_> = (0..200)
        .map(|_| scene.add(random.meshes[1].clone().placed(random.transform())).unwrap())
        .collect();
    let mut run = |ticks: usize| {
        for tick in 0..ticks {
            let (leaves, moves) = (random.rng.usize(..ids.len()), random.rng.usize(..ids.len()));
            scene.remove(ids[leaves]).unwrap();
            let shape = match tick % 50 {
                0 => random.mesh(3).placed(random.transform()),
                _ => Collider::Sphere { radius: 0.1 }.placed(random.transform()),
            };
            ids[leaves] = scene.add(shape).unwrap();
            scene.set_transform(ids[moves], random.transform()).unwrap();
            // The tree must not fall ever further behind when nobody casts.
            if tick < ticks / 2 {
                scene.raycast(&ray, &Query::new(), |_, _| true).unwrap();
            }
        }
    };
    run(4000);
    let growth = allocation_counter::measure(|| run(100_000)).bytes_current;
    assert!(growth < 40_000, "{growth} bytes");
}

#[test]
fn one_ray_asks_its_filter_and_allocates_nothing() {
    let mut random = Random::new(4);
    let (mut scene, rays, query) = (random.scene(300), random.rays(500), Query::new());
    scene.rebuild();
    let lists = casters(Precision::Fast)[0].all(&scene, &query, &rays).unwrap();
    let accepts = |id: ShapeId, shape: &Shape| !id.index().is_multiple_of(3) && shape.order() != 1;
    let check = || {
        for (ray, hits) in rays.iter().zip(lists.iter()) {
            let is_accepted =
                |hit: &&Hit| hit.shape().is_some_and(|id| accepts(id, scene.get(id).unwrap()));
            assert_eq!(
                scene.raycast(ray, &query, accepts).unwrap().as_ref(),
                hits.iter().find(is_accepted)
            );
        }
    };
    assert_eq!(allocation_counter::measure(check).count_total, 0);
    assert_refused(scene.raycast(&rays[0], &query.with_t_min(-1.0), accepts), "query", "t_min");
}

#[test]
fn a_snapshot_and_its_scene_share_the_work_of_the_tree() {
    let mut random = Random::new(5);
    let (mut scene, ray) = (Scene::new(), random.rays(1)[0]);
    (0..5000).for_each(|_| {
        drop(scene.add(Collider::Sphere { radius: 0.01 }.placed(random.transform())))
    });
    for tick in 0..5 {
        let snapshot = scene.clone();
        scene.set_transform(ShapeId::new(tick), random.transform()).unwrap();
        let cast =
            allocation_counter::measure(|| _ = snapshot.raycast(&ray, &Query::new(), |_, _| true));
        assert_eq!(cast.count_total, 0, "the snapshot had to build a tree");
    }
}

#[test]
fn a_deformed_mesh_stays_watertight_however_far_it_goes() {
    let (vertices, triangles) = closed_mesh(1500);
    // Skinned meshes often start with every vertex at zero.
    let mesh = Mesh::new(vec![[0.0; 3]; vertices.len()], triangles).unwrap();
    let (mut scene, casters) = (Scene::new(), casters(Precision::Fast));
    let id = scene.add(mesh.placed(Transform::IDENTITY)).unwrap();
    for (twist, shift) in [(0.0, 0.0), (0.2, 0.0), (1.5, 0.0), (0.3, 10_000.0), (0.0, 0.0)] {
        let bend = |&[x, y, z]: &[f32; 3]| {
            let (sin, cos) = (twist * y).sin_cos();
            [cos * x - sin * z + shift, y, sin * x + cos * z]
        };
        let bent: Vec<_> = vertices.iter().map(bend).collect();
        scene.set_vertices(id, bent.iter().copied()).unwrap();
        let rays: Vec<_> = bent
            .iter()
            .map(|&[x, y, z]| Ray::from_raw([shift, 0.0, 0.0], [x - shift, y, z]))
            .collect();
        for caster in &casters {
            let inside = caster.inside(&scene, &Query::new(), Rays::from(&rays)).unwrap();
            assert!(inside.iter().all(|&it| it), "a leak at a twist of {twist}");
        }
    }
}

#[test]
fn a_bad_edit_leaves_the_scene_as_it_was() {
    let (mut scene, mesh, here) = (Scene::new(), Random::new(1).mesh(2), Transform::IDENTITY);
    let [placed, ball] = [mesh.placed(here), Collider::Sphere { radius: 1.0 }.placed(here)]
        .map(|it| scene.add(it).unwrap());
    let (unknown, away) = (ShapeId::new(9), Transform::at([5.0; 3]));
    let mut moves = vec![(ball, away); 5000];
    moves.extend([(unknown, away), (placed, away.with_rotation([0.0; 4]))]);
    assert_refused(scene.set_transforms(&moves), "shape 9", "id");
    assert_refused(scene.set_transforms(&[moves[0], moves[5001]]), "shape 0", "rotation");
    assert_refused(scene.set_layers(unknown, 2), "shape 9", "id");
    assert_refused(scene.set_transmittance(unknown, 0.5), "shape 9", "id");
    for share in [-0.1, 1.5, f32::NAN] {
        assert_refused(scene.set_transmittance(ShapeId::new(0), share), "shape 0", "transmittance");
    }
    assert_refused(scene.set_vertices(placed, [[1.0; 3]; 5]), "shape 0", "vertices");
    assert_refused(scene.set_vertices(placed, std::iter::repeat([1.0; 3])), "shape 0", "vertices");
    assert_refused(scene.set_vertices(placed, [[f32::NAN; 3]; 6]), "shape 0", "vertices");
    assert_refused(scene.set_vertices(ball, [[1.0; 3]; 6]), "shape 1", "vertices");
    assert_refused(mesh.with_vertices([[1.0; 3]; 7]), "mesh", "vertices");
    assert!(scene.iter().all(|(_, shape)| shape.transform() == Some(here)));
    let Geometry::Mesh(kept, _) = scene.get(placed).unwrap().geometry() else { panic!() };
    assert_eq!(kept.vertices(), mesh.vertices());
}
