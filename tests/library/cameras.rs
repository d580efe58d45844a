use planecast::{
    Camera, Depth, Plane, Precision, Query, Ray, Rays, Rect, Scene, Transform, verify,
};

use super::{assert_near, assert_refused, casters};

const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];
const VIEWPORT: [f32; 4] = [100.0, 50.0, 400.0, 200.0];

/// An off-centre projection from 2 to `far` along `forward` z, which is 1 or −1.
fn projection(perspective: bool, forward: f32, depth: Depth, far: f32) -> [f32; 16] {
    let (at_near, at_far) = match depth {
        Depth::Standard => (0.0, 1.0),
        Depth::Reversed => (1.0, 0.0),
        _ => (-1.0, 1.0),
    };
    if perspective {
        let b = (at_near - at_far) / (1.0 / 2.0 - 1.0 / far);
        let a = at_far - b / far;
        [0.5, 0., 0., 0., 0., 1., 0., 0., 0.25, -0.1, a * forward, forward, 0., 0., b, 0.]
    } else {
        let a = (at_far - at_near) / (far - 2.0);
        [
            0.05,
            0.,
            0.,
            0.,
            0.,
            0.1,
            0.,
            0.,
            0.,
            0.,
            a * forward,
            0.,
            0.25,
            -0.1,
            at_near - 2.0 * a,
            1.,
        ]
    }
}

fn apply(matrix: &[f32; 16], [x, y, z]: [f32; 3]) -> [f32; 3] {
    let row = |i: usize| matrix[i] * x + matrix[4 + i] * y + matrix[8 + i] * z + matrix[12 + i];
    [0, 1, 2].map(|i| row(i) / row(3))
}

#[test]
fn a_matrix_cameras_ray_projects_back_onto_its_pixel_from_the_near_plane_on() {
    let view = [0., 0., 1., 0., 0.6, 0.8, 0., 0., -0.8, 0.6, 0., 0., 1., -2., 3., 1.];
    for (perspective, far) in [(true, 50.0), (true, f32::INFINITY), (false, 50.0)] {
        for (forward, depth) in [1.0, -1.0]
            .into_iter()
            .flat_map(|f| [(f, Depth::Standard), (f, Depth::Reversed), (f, Depth::OpenGl)])
        {
            let projection = projection(perspective, forward, depth, far);
            let camera = Camera::matrices(view, projection, depth, VIEWPORT)
                .scale_factor(2.0)
                .build()
                .unwrap();
            // Physical (400, 100) is three quarters across and one quarter down.
            let ray = camera.ray([200.0, 50.0]);
            assert_near([apply(&view, ray.origin())[2] * forward], [2.0]);
            assert!(apply(&view, ray.point_at(9.0))[2] * forward > 5.0);
            for t in [0.0, 9.0] {
                let [x, y, _] = apply(&projection, apply(&view, ray.point_at(t)));
                assert_near([x, y], [0.5, 0.5]);
            }
        }
    }
}

#[test]
fn a_unity_camera_counts_pixels_from_the_bottom_left_and_lists_the_top_row_first() {
    let quarter_turn = [0.0, 1.0, 0.0, 1.0];
    let camera = Camera::unity(VIEWPORT)
        .position([1.0, 2.0, 3.0])
        .rotation(quarter_turn)
        .fov_degrees(90.0)
        .near(2.0);
    let ray = camera.build().unwrap().ray([500.0, 50.0]);
    assert_near(ray.origin(), [3.0, 0.0, -1.0]);
    assert_near(ray.direction(), [1.0, -1.0, -2.0].map(|v| v / 6f32.sqrt()));

    let camera =
        Camera::unity([7.0, 9.0, 3.0, 2.0]).near(0.0).orthographic_size(1.0).build().unwrap();
    let origins: Vec<_> = Rays::pixels(&camera).unwrap().iter().map(|ray| ray.origin()).collect();
    assert_eq!(origins, [0.5, -0.5].map(|y| [-1.0, 0.0, 1.0].map(|x| [x, y, 0.0])).concat());
    assert_eq!(camera.resolution(), Some([3, 2]));
}

#[test]
fn directions_do_not_jitter_far_from_the_origin() {
    let [here, far_away] =
        [0.0, 1e7].map(|x| Camera::unity(VIEWPORT).position([x; 3]).build().unwrap());
    assert_eq!(here.ray([123.0, 77.0]).direction(), far_away.ray([123.0, 77.0]).direction());
}

#[test]
fn scenes_end_at_the_viewport_and_the_far_plane_but_plane_batches_do_not() {
    let camera = Camera::unity(VIEWPORT).near(1.0).far(10.0).build().unwrap();
    let points = [
        [100.0, 50.0],
        [499.9, 249.9],
        [500.0, 100.0],
        [200.0, 250.0],
        [99.9, 100.0],
        [f32::NAN, 100.0],
    ];
    let rays = Rays::points(&camera, &points);
    for caster in casters(Precision::Fast) {
        for (z, reached) in [(9.9, true), (10.1, false)] {
            let (wall, mut scene) = (Plane::from_raw([0.0, 0.0, 1.0], -z), Scene::new());
            scene.add(wall).unwrap();
            assert_eq!(
                *caster.any(&scene, &Query::new(), rays).unwrap(),
                [reached, reached, false, false, false, false]
            );
            let enter = caster.cast_plane(&wall, rays).unwrap();
            assert!(enter[..5].iter().all(|&t| t > 8.0));
            crate::assert_passes(verify::plane(&wall, rays, &enter));
        }
    }
}

#[test]
fn a_bad_camera_is_refused_with_its_field_named() {
    let unity = Camera::unity(VIEWPORT);
    for (camera, field) in [
        (unity.position([f32::NAN; 3]), "position"),
        (unity.rotation([0.0; 4]), "rotation"),
        (unity.near(0.0), "near"),
        (unity.near(5.0).far(5.0), "far"),
        (unity.far(f32::NAN), "far"),
        (unity.fov_degrees(180.0), "fov_degrees"),
        (unity.orthographic_size(0.0), "orthographic_size"),
        (Camera::unity([0.0, 0.0, 0.0, 10.0]), "viewport"),
        (Camera::unity([0.0, 0.0, 10.0, -10.0]), "viewport"),
        (Camera::unity([0.0, 0.0, 1e9, 10.0]), "viewport"),
    ] {
        assert_refused(camera.build(), "camera", field);
    }

    let matrices = |view, projection, depth| Camera::matrices(view, projection, depth, VIEWPORT);
    let standard = |far| projection(true, -1.0, Depth::Standard, far);
    let reversed = |far| projection(true, -1.0, Depth::Reversed, far);
    let with = |mut matrix: [f32; 16], index: usize, value| {
        matrix[index] = value;
        matrix
    };
    for (camera, field) in [
        (matrices(IDENTITY, standard(50.0), Depth::Reversed), "depth"),
        (matrices(IDENTITY, standard(f32::INFINITY), Depth::Reversed), "depth"),
        (matrices(IDENTITY, reversed(50.0), Depth::Standard), "depth"),
        (matrices(IDENTITY, reversed(f32::INFINITY), Depth::Standard), "depth"),
        (matrices(IDENTITY, with(standard(50.0), 0, 0.0), Depth::Standard), "projection"),
        (matrices(IDENTITY, with(standard(50.0), 2, 0.3), Depth::Standard), "projection"),
        (matrices(with(IDENTITY, 5, 0.0), standard(50.0), Depth::Standard), "view"),
        (matrices(with(IDENTITY, 3, 4.0), standard(50.0), Depth::Standard), "view"),
        (matrices(IDENTITY, standard(50.0), Depth::Standard).scale_factor(0.0), "scale_factor"),
    ] {
        assert_refused(camera.build(), "camera", field);
    }
    assert_refused(Rays::pixels(&Camera::overlay()), "camera", "viewport");
}

#[test]
fn only_contains_looks_at_a_rectangles_size() {
    let place = Transform::at([10.0, 20.0, 0.0])
        .with_rotation([0.0, 0.0, 1.0, 1.0])
        .with_scale([2.0, -4.0, 0.0]);
    let rect = Rect::new([10.0, 10.0])
        .with_pivot([0.0; 2])
        .with_padding([1.0, 0.0, 0.0, 0.0])
        .with_transform(place);
    let at = |local_x: f32, local_y: f32| {
        Camera::overlay().ray([10.0 + 4.0 * local_y, 20.0 + 2.0 * local_x])
    };
    for (x, y, inside) in [
        (1.0, 0.0, true),
        (0.5, 5.0, false),
        (10.0, 5.0, false),
        (5.0, 10.0, false),
        (99.0, -7.0, false),
    ] {
        assert_eq!((rect.contains(&at(x, y)), rect.local_point(&at(x, y))), (inside, Some([x, y])));
    }
    let flat = Rect::new([2.0, 2.0]);
    assert!(flat.contains(&Ray::new([0.0; 3], [0.0, 0.0, 1.0])));
    let leaving = Ray::new([0.0, 0.0, 1.0], [0.0, 0.0, 1.0]);
    assert_eq!((flat.contains(&leaving), flat.local_point(&leaving)), (false, None));
}
