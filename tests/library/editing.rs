use planecast::{Mesh, Plane, Precision, Rect, Scene, Shape, ShapeId, Sort, Transform};

use super::queries::assert_matches_brute_force;
use super::random_scene::Random;
use super::{assert_refused, casters};

#[test]
fn every_backend_follows_edits_and_can_go_back_to_a_snapshot() {
    let (casters, mut random) = (casters(Precision::Fast), Random::new(7));
    let mut scene = random.scene(60);
    let (mut snapshot, mut compared) = (scene.clone(), 0);
    for round in 0..150 {
        for _ in 0..random.rng.usize(1..8) {
            let (id, shape) = (random.id_in(&scene).unwrap(), random.shape(&scene));
            // Some edits are refused, such as removing a clip. They must change nothing.
            let _ = match random.rng.u8(..5) {
                0 => scene.add(shape).map(drop),
                1 => scene.remove(id).map(drop),
                2 => scene.replace(id, shape),
                _ => scene.set_transform(id, random.transform()),
            };
        }
        random.meshes[round % 3] = random.mesh(20);
        let query = random.query([Sort::Distance, Sort::Draw][round % 2]);
        compared += assert_matches_brute_force(&casters, &scene, &query, &random.rays(60));
        if round % 10 == 9 {
            assert_matches_brute_force(&casters, &snapshot, &query, &random.rays(60));
            snapshot = scene.clone();
        }
    }
    assert!(compared > 5000, "{compared}");
}

#[test]
fn swapping_meshes_again_and_again_keeps_the_others_in_place() {
    let (casters, mut random) = (casters(Precision::Fast), Random::new(8));
    let mut scene = random.scene(10);
    let swapped = scene.add(Plane::default()).unwrap();
    for _ in 0..30 {
        scene.replace(swapped, random.mesh(50).placed(Transform::IDENTITY)).unwrap();
        scene.add(random.mesh(2).placed(random.transform())).unwrap();
        assert!(
            assert_matches_brute_force(
                &casters,
                &scene,
                &planecast::Query::new(),
                &random.rays(80)
            ) > 0
        );
    }
}

#[test]
fn ids_count_up_and_outlive_their_neighbours() {
    let mut scene = Scene::new();
    let ids = [1.0, 2.0, 3.0].map(|side| scene.add(Rect::new([side; 2])).unwrap());
    scene.remove(ids[1]).unwrap();
    assert!(scene.add(Rect::new([f32::NAN; 2])).is_err());
    scene.add(Plane::default()).unwrap();
    assert_eq!(scene.iter().map(|(id, _)| id.index()).collect::<Vec<_>>(), [0, 2, 3]);
    assert_refused(scene.remove(ids[1]), "shape 1", "id");
    assert_refused(
        scene.set_transform(ShapeId::new(3), Transform::IDENTITY),
        "shape 3",
        "transform",
    );
}

#[test]
fn a_bad_shape_is_refused_with_its_id_and_field() {
    let (square, place) = (Rect::new([1.0, 1.0]), Transform::IDENTITY);
    let mesh = Random::new(1).mesh(3);
    let mut scene = Scene::new();
    let (rect, plane) = (scene.add(square).unwrap(), scene.add(Plane::default()).unwrap());
    for (shape, field) in [
        (Plane::from_raw([f32::NAN; 3], 0.0).into(), "normal"),
        (Plane::from_raw([1.0; 3], f32::INFINITY).into(), "distance"),
        (Rect::new([f32::INFINITY, 1.0]).into(), "size"),
        (square.with_pivot([0.0, f32::NAN]).into(), "pivot"),
        (square.with_padding([f32::NAN; 4]).into(), "padding"),
        (square.with_transform(place.with_rotation([0.0; 4])).into(), "rotation"),
        (Rect::new([1e30; 2]).with_transform(place.with_scale([1e30; 3])).into(), "scale"),
        (mesh.placed(Transform::at([f32::NAN; 3])), "position"),
        (mesh.placed(place).with_clip(rect), "clip"),
        (Shape::from(square).with_clip(plane), "clip"),
        (Shape::from(square).with_clip(ShapeId::new(2)), "clip"),
    ] {
        assert_refused(scene.add(shape), "shape 2", field);
    }
    assert_eq!(scene.len(), 2);
}

#[test]
fn a_bad_mesh_is_refused_with_the_place_named() {
    let message = |last: f32, index| {
        Mesh::new([[0.0; 3], [1.0; 3], [last; 3]], [[0, 1, 2], [0, 1, index]])
            .unwrap_err()
            .to_string()
    };
    assert!(message(f32::NAN, 2).contains("at vertex 2"));
    assert!(message(2.0, 3).contains("at triangle 1"));
}

#[test]
fn a_clip_chain_stops_at_32_and_cannot_be_broken_or_looped() {
    let square = || Shape::from(Rect::new([1.0, 1.0]));
    let mut scene = Scene::new();
    let first = scene.add(square()).unwrap();
    let last = (0..32).fold(first, |clip, _| scene.add(square().with_clip(clip)).unwrap());
    assert_refused(scene.add(square().with_clip(last)), "shape 33", "clip");
    assert_refused(scene.remove(first), "shape 0", "id");
    assert_refused(scene.replace(first, Plane::default()), "shape 0", "id");
    assert_refused(scene.replace(last, square().with_clip(last)), "shape 32", "clip");
    (0..=32).rev().for_each(|index| drop(scene.remove(ShapeId::new(index)).unwrap()));
    assert!(scene.is_empty());
}
