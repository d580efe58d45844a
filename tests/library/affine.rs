//! Transforms from matrices: sheared, mirrored and flattened.

use crate::assert_passes;
use glam::{DMat4, DVec3, Mat4, Quat, Vec3};
use planecast::bench::closed_mesh;
use planecast::{Mesh, Precision, Query, Ray, Rect, Scene, Shape, Transform, verify};

use crate::{assert_near, assert_refused, casters};

fn turn() -> Quat {
    Quat::from_xyzw(0.3, -0.5, 0.2, 0.7).normalize()
}

fn transform(matrix: Mat4) -> Transform {
    Transform::from_matrix(matrix.to_cols_array()).unwrap()
}

/// A node that is turned, under a parent with this scale that is turned too.
fn under_parent(scale: [f32; 3]) -> Mat4 {
    let parent = Quat::from_rotation_y(0.4);
    Mat4::from_scale_rotation_translation(scale.into(), parent, Vec3::new(1.0, -2.0, 3.0))
        * Mat4::from_quat(turn())
}

fn scene_of(shape: impl Into<Shape>) -> Scene {
    let mut scene = Scene::new();
    scene.add(shape).unwrap();
    scene
}

#[test]
fn a_sheared_or_mirrored_mesh_is_watertight_and_faces_outwards() {
    let (vertices, triangles) = closed_mesh(600);
    let mesh = Mesh::new(vertices, triangles).unwrap();
    for scale in [[3.0, 1.0, 0.5], [-3.0, 1.0, 0.5], [2.0, 1.0, 1e-3], [2.0, -1.0, 1e-3], [1e-6; 3]]
    {
        let mut matrix = under_parent(scale);
        matrix.w_axis = glam::Vec4::W;
        let (scene, wide) = (scene_of(mesh.placed(transform(matrix))), matrix.as_dmat4());
        let to_world = |vertex: [f32; 3]| wide.transform_point3(Vec3::from(vertex).as_dvec3());
        let outwards = |&vertex: &[f32; 3]| to_world(vertex).normalize().as_vec3();
        let rays: Vec<Ray> =
            mesh.vertices().iter().map(|v| Ray::new([0.0; 3], outwards(v))).collect();

        for caster in casters(Precision::Fast) {
            let lists = caster.all(&scene, &Query::new(), &rays).unwrap();
            let report = verify::all(&scene, &Query::new(), &rays, &lists);
            // Rays through vertices are all borderline.
            assert!(report.passed(), "{scale:?}: {report}");
            for ((list, ray), &vertex) in lists.iter().zip(&rays).zip(mesh.vertices()) {
                let [hit] = list else { panic!("{scale:?}: {ray:?} leaves by {list:?}") };
                let normal = Vec3::from(scene.normal(hit).unwrap());
                assert!(!hit.is_front() && normal.dot(ray.direction().into()) > 0.0, "{scale:?}");
                let distance = to_world(vertex).length();
                assert!((f64::from(hit.t()) / distance - 1.0).abs() < 2e-3, "{scale:?}: {hit:?}");

                let corners = mesh.triangles()[hit.primitive() as usize];
                let [a, b, c] = corners.map(|index| to_world(mesh.vertices()[index as usize]));
                let is_square_to =
                    |edge: DVec3| edge.normalize().dot(normal.as_dvec3()).abs() < 1e-6;
                assert!(is_square_to(b - a) && is_square_to(c - a));
            }
        }
    }
}

#[test]
fn a_mesh_flattened_on_one_axis_keeps_its_area_and_on_two_has_none() {
    // It slopes, so that flattening moves its hits.
    let mesh =
        Mesh::new([[-1.0, -1.0, -1.0], [1.0, -1.0, 1.0], [-1.0, 1.0, 0.5]], [[0, 1, 2]]).unwrap();
    let at = Vec3::new(0.0, 0.0, 3.0);
    for (scale, is_hit, is_front) in [
        ([2.0, 2.0, 0.0], true, true),
        ([2.0, 2.0, 1e-6], true, true),
        ([2.0, 2.0, 1e-42], true, true),
        ([-2.0, -2.0, 0.0], true, true),
        ([2.0, 0.0, 0.0], false, false),
        ([0.0; 3], false, false),
    ] {
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), turn(), at);
        let normal = turn() * Vec3::Z;
        let aim = matrix.transform_point3(Vec3::new(-0.5, -0.25, 0.0));
        let rays = [Ray::new(aim + 4.0 * normal, -normal)];
        for placed in [Transform::at(at).with_rotation(turn()).with_scale(scale), transform(matrix)]
        {
            let scene = scene_of(mesh.placed(placed));
            for caster in casters(Precision::Fast) {
                let hits = caster.nearest(&scene, &Query::new(), &rays).unwrap();
                // The flattened faces tie, which is borderline.
                assert!(verify::nearest(&scene, &Query::new(), &rays, &hits).passed());
                assert_eq!(
                    (hits[0].is_hit(), hits[0].is_front()),
                    (is_hit, is_front),
                    "{placed:?}"
                );
                if is_hit {
                    assert_near(
                        [hits[0].t(), hits[0].uv()[0], hits[0].uv()[1]],
                        [4.0, 0.25, 0.375],
                    );
                    assert_near(scene.normal(&hits[0]).unwrap(), normal.into());
                }
            }
        }
    }
}

#[test]
fn a_mesh_that_its_parent_flattens_lies_in_the_parents_plane() {
    let (vertices, triangles) = closed_mesh(600);
    let mesh = Mesh::new(vertices, triangles).unwrap();
    let normal = Quat::from_rotation_y(0.4) * Vec3::Z;
    let rays = [Ray::new(Vec3::new(1.1, -2.1, 3.0) + 5.0 * normal, -normal)];
    for thickness in [0.0, 1e-6] {
        let scene = scene_of(mesh.placed(transform(under_parent([2.0, 1.0, thickness]))));
        for caster in casters(Precision::Fast) {
            let lists = caster.all(&scene, &Query::new(), &rays).unwrap();
            assert_eq!(lists[0].iter().filter(|hit| hit.is_front()).count(), 1);
            let expected = 5.0 + 0.1 * normal.x;
            assert_near([lists[0][0].t(), lists[0][1].t()], [expected; 2]);
        }
    }
}

#[test]
fn a_matrixs_parts_give_it_back_or_are_the_nearest_that_can() {
    let rebuilt = |parts: Transform| {
        Transform::at(parts.position())
            .with_rotation(parts.rotation())
            .with_scale(parts.scale())
            .matrix()
    };
    for rotation in [turn(), Quat::IDENTITY, Quat::from_rotation_x(std::f32::consts::PI)] {
        for scale in [
            [2.0, 3.0, 4.0],
            [2.0, -3.0, 4.0],
            [1e-9, 1.0, 1e9],
            [2.0, 0.0, 4.0],
            [0.0, 3.0, 0.0],
            [0.0; 3],
        ] {
            let matrix = Mat4::from_scale_rotation_translation(scale.into(), rotation, Vec3::ONE);
            let found = Mat4::from_cols_array(&rebuilt(transform(matrix)));
            for column in 0..4 {
                let [found, expected] = [found, matrix].map(|it| it.col(column));
                assert!(
                    (found - expected).length() <= 1e-6 * expected.length(),
                    "{scale:?}: {found}"
                );
            }
        }
    }
    // A stretch that is symmetric turns nothing, so the nearest rotation is the child's.
    let sheared = Mat4::from_scale(Vec3::new(3.0, 1.0, 0.5)) * Mat4::from_quat(turn());
    assert_near(transform(sheared).rotation(), turn().into());
    assert_eq!(
        transform(sheared).with_position([1.0; 3]).matrix()[..12],
        sheared.to_cols_array()[..12]
    );
}

#[test]
fn a_rectangle_takes_any_matrix_that_keeps_its_corners_square() {
    let square = Rect::new([2.0, 2.0]).with_pivot([0.0; 2]);
    for (scale, lean) in [
        ([2.0, 3.0, 1.0], 0.0),
        ([-2.0, 3.0, 1.0], 0.0),
        ([2.0, 3.0, 0.0], 0.0),
        ([2.0, 3.0, -1.0], 5.0),
    ] {
        let mut matrix = Mat4::from_scale_rotation_translation(scale.into(), turn(), Vec3::ONE);
        matrix.z_axis += lean * matrix.x_axis;
        let front = turn() * Vec3::new(0.0, 0.0, if scale[2] < 0.0 { 1.0 } else { -1.0 });
        let rays = [Ray::new(matrix.transform_point3(Vec3::new(0.5, 1.5, 0.0)) + front, -front)];
        let rect = square.with_transform(transform(matrix));
        let scene = scene_of(rect);
        assert_near(rect.local_point(&rays[0]).unwrap(), [0.5, 1.5]);
        for caster in casters(Precision::Fast) {
            let hits = caster.nearest(&scene, &Query::new(), &rays).unwrap();
            assert!(hits[0].is_front());
            assert_passes(verify::nearest(&scene, &Query::new(), &rays, &hits));
            assert_near([hits[0].t(), hits[0].uv()[0], hits[0].uv()[1]], [1.0, 0.5, 1.5]);
        }
    }
    let sheared = square.with_transform(transform(under_parent([3.0, 1.0, 1.0])));
    assert_refused(Scene::new().add(sheared), "shape 0", "matrix");
}

#[test]
fn a_matrix_that_is_not_affine_or_not_finite_is_refused() {
    let row_major = DMat4::from_translation(DVec3::X).transpose().as_mat4();
    for matrix in [row_major, Mat4::ZERO, Mat4::from_scale(Vec3::NAN)] {
        assert_refused(Transform::from_matrix(matrix.to_cols_array()), "transform", "matrix");
    }
}

#[test]
fn a_scenes_bounds_are_those_of_its_placed_vertices_and_colliders() {
    let mut random = crate::random_scene::Random::new(7);
    let (mesh, mut scene) = (random.mesh(500), Scene::new());
    scene.add(planecast::Plane::from_raw([0.0, 1.0, 0.0], 0.0)).unwrap();
    assert_eq!(scene.bounds(), None);
    let mut expected = [glam::Vec3::INFINITY, glam::Vec3::NEG_INFINITY];
    for _ in 0..20 {
        let transform = random.transform();
        scene.add(mesh.placed(transform)).unwrap();
        for &index in mesh.triangles().as_flattened() {
            let matrix = glam::Mat4::from_cols_array(&transform.matrix());
            let vertex = matrix.transform_point3(mesh.vertices()[index as usize].into());
            expected = [expected[0].min(vertex), expected[1].max(vertex)];
        }
        for (found, expected) in scene.bounds().unwrap().into_iter().zip(expected) {
            assert!(glam::DVec3::from(found).as_vec3().abs_diff_eq(expected, 1e-4), "{found:?}");
        }
    }
    let mut scene = Scene::new();
    scene
        .add(planecast::Collider::Capsule { radius: 1.0, height: 6.0 }.placed(Transform::IDENTITY))
        .unwrap();
    scene.add(Rect::new([4.0, 2.0]).with_pivot([0.0, 0.0])).unwrap();
    assert_eq!(scene.bounds(), Some([[-1.0, -3.0, -1.0], [4.0, 3.0, 1.0]]));
}
