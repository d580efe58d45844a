//! Spheres, capsules and boxes, at the places where other engines miss.

use std::sync::LazyLock;

use planecast::{
    Collider, Hit, Mesh, Plane, Precision, Query, Ray, Rays, Rect, Scene, Shape, Transform,
};

use super::{assert_refused, casters};

const X: [f32; 3] = [1.0, 0.0, 0.0];
const Y: [f32; 3] = [0.0, 1.0, 0.0];
const Z: [f32; 3] = [0.0, 0.0, 1.0];
const HERE: Transform = Transform::IDENTITY;
const CAPSULE: Collider = Collider::Capsule { radius: 0.5, height: 3.0 };

fn scene_of(shapes: impl IntoIterator<Item = Shape>) -> Scene {
    let mut scene = Scene::new();
    shapes.into_iter().try_for_each(|shape| scene.add(shape).map(drop)).unwrap();
    scene
}

/// Every backend finds these `t`s and primitives. The last is an exit, and one before it an entry.
#[track_caller]
fn assert_hits(shape: &Shape, origin: [f32; 3], direction: [f32; 3], expected: &[(f32, u32)]) {
    static CASTERS: LazyLock<Vec<crate::Unaided>> = LazyLock::new(|| casters(Precision::Fast));
    let (scene, rays) = (scene_of([shape.clone()]), [Ray::new(origin, direction)]);
    let lists =
        Vec::from_iter(CASTERS.iter().map(|it| it.all(&scene, &Query::new(), &rays).unwrap()));
    for hits in lists.iter().map(|lists| &lists[0]) {
        let is_right = |(place, (hit, &(t, primitive))): (usize, (&Hit, &(f32, u32)))| {
            (hit.t() - t).abs() <= 1e-6 * t.max(1.0)
                && (hit.primitive(), hit.uv(), hit.is_front())
                    == (primitive, [0.0; 2], place + 1 < hits.len())
        };
        assert!(
            hits.len() == expected.len() && hits.iter().zip(expected).enumerate().all(is_right),
            "{hits:?}"
        );
        assert_eq!(
            scene.raycast(&rays[0], &Query::new(), |_, _| true).unwrap().is_some(),
            !hits.is_empty()
        );
    }
}

#[test]
fn a_sphere_is_hit_from_inside_from_afar_and_under_scale() {
    assert_hits(&Collider::Sphere { radius: 2.5 }.placed(HERE), [1.0, 1.5, 0.0], X, &[(1.0, 0)]);
    let far = Collider::Sphere { radius: 0.05 }.placed(Transform::at([0.0, 0.0, 2000.0]));
    assert_hits(&far, [0.0, 0.03, 0.0], Z, &[(1999.96, 0), (2000.04, 0)]);
    assert_hits(&far, [0.0, 0.06, 0.0], Z, &[]);
    let stretched = Collider::Sphere { radius: 0.5 }.placed(HERE.with_scale([4.0, 1.0, 2.0]));
    assert_hits(&stretched, [-5.0, 0.3, 0.0], X, &[(3.4, 0), (6.6, 0)]);

    for (shape, ray, expected) in [
        (stretched, Ray::new([-5.0, 0.3, 0.0], X), [-0.316228, 0.948683, 0.0]),
        (far, Ray::new([0.0, 0.03, 0.0], Z), [0.0, 0.6, -0.8]),
    ] {
        let scene = scene_of([shape]);
        for caster in casters(Precision::Fast) {
            let (hit, normal) =
                caster.nearest_with_normals(&scene, &Query::new(), &[ray]).unwrap()[0];
            assert!((0..3).all(|i| (normal[i] - expected[i]).abs() < 1e-6), "{normal:?}");
            assert_eq!(scene.normal(&hit), None);
        }
    }
}

#[test]
fn a_capsule_is_hit_along_its_axis_and_at_its_seams() {
    let capsule = &CAPSULE.placed(HERE);
    assert_hits(capsule, [0.0, -5.0, 0.0], Y, &[(3.5, 0), (6.5, 0)]);
    assert_hits(capsule, [0.3, -5.0, 0.0], Y, &[(3.6, 0), (6.4, 0)]);
    assert_hits(capsule, [0.3, 0.0, 0.0], [1e-12, 1.0, 0.0], &[(1.4, 0)]);
    assert_hits(capsule, [0.6, -5.0, 0.0], Y, &[]);
    for y in [-1.0, 1f32.next_down(), 1.0, 1f32.next_up()] {
        assert_hits(capsule, [-2.0, y, 0.3], X, &[(1.6, 0), (2.4, 0)]);
    }
    let squat = Collider::Capsule { radius: 1.0, height: 0.5 }.placed(HERE);
    assert_hits(&squat, [0.0, -5.0, 0.0], Y, &[(4.0, 0), (6.0, 0)]);
}

#[test]
fn a_box_names_its_faces_and_is_hit_along_its_sides() {
    let cuboid = Collider::Box { size: [2.0, 3.0, 5.0] };
    let plain = &cuboid.placed(HERE);
    assert_hits(plain, [-4.0, 0.0, 0.0], X, &[(3.0, 0), (5.0, 1)]);
    assert_hits(plain, [0.0, 4.0, 0.0], [0.0, -1.0, 0.0], &[(2.5, 3), (5.5, 2)]);
    assert_hits(plain, [0.0; 3], Z, &[(2.5, 5)]);
    assert_hits(plain, [-4.0, -1.5, 0.0], X, &[(3.0, 0), (5.0, 1)]);
    assert_hits(plain, [-4.0, 1.5, 0.0], X, &[(3.0, 0), (5.0, 1)]);
    assert_hits(plain, [-4.0, 1.5001, 0.0], X, &[]);
    let mirrored = cuboid.placed(HERE.with_scale([-1.0, 1.0, 1.0]));
    assert_hits(&mirrored, [-4.0, 0.0, 0.0], X, &[(3.0, 1), (5.0, 0)]);
    let scene = scene_of([mirrored]);
    let hit = scene.raycast(&Ray::new([-4.0, 0.0, 0.0], X), &Query::new(), |_, _| true).unwrap();
    assert_eq!(scene.normal(&hit.unwrap()), Some([-1.0, 0.0, 0.0]));
}

#[test]
fn a_flat_collider_keeps_its_area_and_a_line_has_none() {
    let (above, down) = ([0.3, 4.0, 0.1], [0.0, -1.0, 0.0]);
    assert_hits(
        &Collider::Box { size: [2.0, 0.0, 2.0] }.placed(HERE),
        above,
        down,
        &[(4.0, 3), (4.0, 2)],
    );
    let mirrored =
        Collider::Box { size: [2.0, 0.0, 2.0] }.placed(HERE.with_scale([-1.0, 1.0, 1.0]));
    assert_hits(&mirrored, above, down, &[(4.0, 3), (4.0, 2)]);
    let disc = CAPSULE.placed(HERE.with_scale([1.0, 0.0, 1.0]));
    assert_hits(&disc, above, down, &[(4.0, 0), (4.0, 0)]);
    assert_hits(&disc, [0.4, 4.0, 0.4], down, &[]);
    assert_hits(&CAPSULE.placed(HERE.with_scale([1.0, 0.0, 0.0])), [0.0, 4.0, 0.0], down, &[]);
    assert_hits(&Collider::Sphere { radius: 0.0 }.placed(HERE), [0.0, 4.0, 0.0], down, &[]);
}

#[test]
fn colliders_have_insides_and_counts() {
    let scene = scene_of([
        CAPSULE.placed(HERE),
        Collider::Box { size: [1.0; 3] }.placed(Transform::at([0.0, 0.0, 0.7])),
    ]);
    let points =
        [[0.0, 1.4, 0.0], [0.4, 1.4, 0.0], [0.0, 0.0, 0.4], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    for caster in casters(Precision::Fast) {
        let (query, rays) = (Query::new(), Rays::probes(&points));
        assert_eq!(*caster.inside(&scene, &query, rays).unwrap(), [true, false, true, true, false]);
        assert_eq!(*caster.count(&scene, &query, rays).unwrap(), [1, 0, 2, 1, 4]);
        assert_eq!(
            *caster.count(&scene, &query.with_per_shape(true), rays).unwrap(),
            [1, 0, 2, 1, 2]
        );
    }
}

#[test]
fn a_two_sided_shape_of_any_kind_is_not_culled() {
    let triangle =
        Mesh::new([[-1.0, -1.0, 1.0], [2.0, -1.0, 1.0], [0.0, 2.0, 1.0]], [[0, 1, 2]]).unwrap();
    let turned = Transform::at(Z).with_rotation([0.0, 1.0, 0.0, 0.0]);
    let backs = [
        Plane::from_raw(Z, -1.0).into(),
        Rect::new([1.0; 2]).with_transform(turned).into(),
        triangle.placed(HERE),
        CAPSULE.placed(HERE),
    ];
    let scene =
        scene_of(backs.into_iter().flat_map(|back| [back.clone(), back.with_two_sided(true)]));
    // Enough to go as packets too.
    let (rays, query) = ([Ray::new([0.0; 3], Z); 40], Query::new().with_cull_back(true));
    for caster in casters(Precision::Fast) {
        for hits in caster.all(&scene, &query, &rays).unwrap().iter() {
            assert_eq!(
                Vec::from_iter(hits.iter().map(|hit| hit.shape().unwrap().index())),
                [7, 1, 3, 5]
            );
        }
        assert_eq!(*caster.count(&scene, &query, &rays).unwrap(), [4; 40]);
    }
}

#[test]
fn a_bad_size_is_refused() {
    let mut scene = Scene::new();
    for (collider, field) in [
        (Collider::Sphere { radius: -1.0 }, "radius"),
        (Collider::Capsule { radius: f32::NAN, height: 1.0 }, "radius"),
        (Collider::Capsule { radius: 1.0, height: -2.0 }, "height"),
        (Collider::Box { size: [1.0, f32::INFINITY, 1.0] }, "size"),
        (Collider::Box { size: [1.0, 1.0, -0.5] }, "size"),
        (Collider::Sphere { radius: 1e38 }, "scale"),
    ] {
        assert_refused(scene.add(collider.placed(HERE.with_scale([10.0; 3]))), "shape 0", field);
    }
    assert!(scene.is_empty());
}
