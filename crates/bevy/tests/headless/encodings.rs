//! However a mesh is stored, it is hit alike.

use bevy_asset::RenderAssetUsages;
use bevy_math::Vec2;
use bevy_mesh::{Indices, Mesh, MeshCompressionArgs, Meshable, PrimitiveTopology};
use bevy_shape::{Rectangle, Sphere};

use crate::{assert_near, ours};

#[test]
fn with_either_index_width_or_none_or_compressed() {
    let plain = Sphere::new(2.0).mesh().uv(24, 12).translated_by([0.5, 0.25, 1.0].into());
    let mut narrow = plain.clone();
    assert!(matches!(narrow.compress_indices().indices(), Some(Indices::U16(_))));
    let compressed = plain.clone().compressed_mesh(&MeshCompressionArgs::regular()).ok().unwrap();
    let [expected, others @ ..] =
        [plain.clone(), narrow, plain.with_duplicated_vertices(), compressed].map(|mesh| {
            let mut stage = ours();
            stage.spawn(mesh, ());
            stage.hit_at(1.3, 0.9).unwrap()
        });
    for hit in others {
        assert_eq!(hit.triangle_index, expected.triangle_index);
        assert_near(hit.point, expected.point, 1e-3);
        assert_near(hit.normal, expected.normal, 1e-3);
        assert!(hit.uv.unwrap().distance(expected.uv.unwrap()) < 1e-3);
    }
}

#[test]
fn texture_coordinates_are_those_of_the_point() {
    let mut stage = ours();
    stage.spawn(Rectangle::new(4.0, 2.0), ());
    assert!(stage.hit_at(1.0, 0.75).unwrap().uv.unwrap().distance(Vec2::new(0.75, 0.125)) < 1e-6);
}

#[test]
fn a_strip_faces_one_way_and_restarts() {
    let corners = [0.0, 1.0, 2.0, 3.0].into_iter().flat_map(|x| [[x, 1.0, 0.0], [x, 0.0, 0.0]]);
    let strip = Mesh::new(PrimitiveTopology::TriangleStrip, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.collect::<Vec<_>>())
        .with_inserted_indices(Indices::U16(vec![0, 1, 2, 3, u16::MAX, 4, 5, 6, 7]));
    let mut stage = ours();
    stage.spawn(strip, ());
    let found = [0.2, 0.8, 1.2, 1.8, 2.2, 2.8]
        .map(|x| stage.hit_at(x, 0.5).map(|it| (it.triangle_index, it.is_front)));
    assert_eq!(
        found,
        [Some((0, true)), Some((1, true)), None, None, Some((2, true)), Some((3, true))]
    );
}
