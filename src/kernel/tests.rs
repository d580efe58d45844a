//! Compares naga's view of the shaders with the Rust side.

use std::mem::offset_of;

use naga::{
    AddressSpace, BinaryOperator, Expression, Literal, Module, ScalarKind, StorageAccess, TypeInner,
};

use super::params::TILE_SIDE;
use super::residency::SceneOffsets;
use super::testing::validated;
use super::{
    BULK_RAYS, Binding, CellGrid, FanGrid, Params, Program, RayGenKind, SceneBindings, Shells,
    Stack, Tally, WORKGROUP_SIZE,
};
use crate::cpu::{MIN_SLOPE, SHORT_DIRECTION, tiles};
use crate::embed::COUNT_UNFINISHED;
use crate::geometry::{
    Bounds, Lens, PARALLEL_LIMIT, PixelGrid, Plane, Ray, WorldRect, ballot, rounding, segment,
};
use crate::job::{All, Any, Count, Inside, Nearest, QueryKind, Sums};
use crate::scene::Material;
use crate::scene::bvh::{EMPTY, LEAF, Node};
use crate::scene::mesh::Role;
use crate::scene::mesh::field::Layout;
use crate::scene::record::{MeshFrame, PlaneRecord, ShapeKind, ShapeRecord};
use crate::scene::sum::{DeviceTotal, WEIGHT_WORDS};
use crate::scene::{Contact, Figure, Hit, TrianglePack};

const SCENE: Program = Program::Scene {
    is_fan: false,
    is_near: false,
    bindings: SceneBindings {
        split: false,
        filters: false,
        normals: false,
        shells: Shells::Unused,
    },
    stack: Stack::Full,
};
const EVERYTHING: Program = Program::Scene {
    is_fan: true,
    is_near: false,
    bindings: SceneBindings { split: true, filters: true, normals: true, shells: Shells::Unused },
    stack: Stack::Short,
};
const INSIDE: Program = Program::Scene {
    is_fan: false,
    is_near: false,
    bindings: SceneBindings {
        split: false,
        filters: false,
        normals: false,
        shells: Shells::Inside,
    },
    stack: Stack::Short,
};
const NEAR: Program = Program::Scene {
    is_fan: true,
    is_near: true,
    bindings: SceneBindings { split: true, filters: true, normals: true, shells: Shells::Unused },
    stack: Stack::Short,
};
const TRANSMISSION: Program = Program::Scene {
    is_fan: true,
    is_near: false,
    bindings: SceneBindings {
        split: false,
        filters: true,
        normals: false,
        shells: Shells::Transmission,
    },
    stack: Stack::Full,
};
const PROGRAMS: [Program; 10] = [
    Program::Plane { is_fan: false },
    Program::Plane { is_fan: true },
    SCENE,
    EVERYTHING,
    INSIDE,
    TRANSMISSION,
    NEAR,
    Program::SortPoints,
    Program::PackLists,
    Program::Sums,
];

fn quads(bytes: usize) -> u32 {
    assert_eq!(bytes % 16, 0);
    bytes as u32 / 16
}

fn parse(program: Program) -> Module {
    validated(program).0
}

#[track_caller]
fn assert_layout(module: &Module, name: &str, size: usize, fields: &[(&str, usize)]) {
    let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let TypeInner::Struct { members, span } = &ty.inner else { panic!("{name} is no struct") };
    let found: Vec<_> =
        members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
    assert_eq!((*span as usize, found.as_slice()), (size, fields), "{name}");
}

/// Each field has the same name on both sides, unless the Rust path follows it.
macro_rules! assert_twins {
    ($module:expr, $wgsl:literal, $rust:ty, $($field:ident $(= $($path:ident).+)?),+) => {
        assert_layout($module, $wgsl, size_of::<$rust>(), &[$((stringify!($field), assert_twins!(@offset $rust, $field $(, $($path).+)?))),+])
    };
    (@offset $rust:ty, $field:ident) => { offset_of!($rust, $field) };
    (@offset $rust:ty, $field:ident, $($path:ident).+) => { offset_of!($rust, $($path).+) };
}

#[test]
fn every_struct_has_its_twins_layout() {
    let module = &parse(SCENE);
    assert_twins!(module, "PcHit", Hit, t, shape, primitive, u, v, order, flags);
    assert_twins!(
        module,
        "Lens",
        Lens,
        origin,
        direction,
        viewport,
        centre,
        scale_factor,
        depth_range
    );
    assert_twins!(module, "CellGrid", CellGrid, middle, half_cell, shape, first);
    assert_twins!(module, "PixelGrid", PixelGrid, top_left, row_step, columns, start, len);
    assert_twins!(
        module,
        "Params",
        Params,
        lens,
        plane,
        capacity,
        count,
        mask,
        cull_back,
        by_draw_order,
        t_min,
        t_max,
        max_hits,
        first_plane,
        end_plane,
        two,
        zero,
        offsets,
        tiling,
        max_steps,
        tiled,
        touching,
        traits,
        radius,
        facing,
        cells,
        fan,
        grid
    );
    assert_twins!(
        module,
        "FanGrid",
        FanGrid,
        rows,
        columns,
        first_column,
        band,
        column_order,
        padding,
        tail_padding
    );
    assert_twins!(&parse(Program::Sums), "Total", DeviceTotal, hits, is_unfinished, words);
    assert_twins!(module, "SceneOffsets", SceneOffsets, nodes, planes, shapes, plane_count);
    assert_twins!(
        module,
        "Tally",
        Tally,
        proof,
        steps,
        plane_tests,
        overflows,
        sorted_points,
        packed_hits
    );
    assert_twins!(module, "PlaneRecord", PlaneRecord, plane, id, layers, order, material);

    let shape = [
        ("rows", offset_of!(WorldRect, plane)),
        ("padded", offset_of!(WorldRect, padded)),
        ("unpadded", offset_of!(WorldRect, unpadded)),
        ("unscale", offset_of!(WorldRect, unscale)),
        ("kind", offset_of!(ShapeRecord, kind)),
        ("clip", offset_of!(ShapeRecord, clip)),
        ("id", offset_of!(ShapeRecord, id)),
        ("layers", offset_of!(ShapeRecord, layers)),
        ("order", offset_of!(ShapeRecord, order)),
        ("material", offset_of!(ShapeRecord, material)),
    ];
    assert_layout(module, "ShapeRecord", size_of::<ShapeRecord>(), &shape);
    assert_eq!(offset_of!(WorldRect, axes), 16);
    let mesh = [offset_of!(MeshFrame, rows), offset_of!(MeshFrame, first_quads)];
    assert_eq!(mesh, [shape[0].1, shape[1].1]);
    assert_eq!(offset_of!(MeshFrame, split_root), shape[1].1 + 8);
    assert_eq!(offset_of!(MeshFrame, magnitude), shape[1].1 + 12);
    let placement = [offset_of!(MeshFrame, placement), offset_of!(MeshFrame, is_moved)];
    assert_eq!(placement, [shape[2].1, shape[2].1 + 12]);

    // These have private fields, which are found by their values.
    let place = |floats: &[f32], value: f32| 4 * floats.iter().position(|&v| v == value).unwrap();
    let ray: [f32; 6] = bytemuck::cast(Ray::from_raw([1.0; 3], [2.0; 3]));
    let plane: [f32; 4] = bytemuck::cast(Plane::from_raw([1.0; 3], 2.0));
    assert_layout(
        module,
        "PcPackedRay",
        24,
        &[("origin", place(&ray, 1.0)), ("direction", place(&ray, 2.0))],
    );
    assert_layout(
        module,
        "PcPlane",
        16,
        &[("normal", place(&plane, 1.0)), ("distance", place(&plane, 2.0))],
    );
}

#[test]
fn every_constant_has_its_twins_value() {
    let modules = PROGRAMS.map(parse);
    for (name, expected) in [
        ("BULK_RAYS", BULK_RAYS),
        ("WORKGROUP_SIZE", WORKGROUP_SIZE),
        ("FROM_RAYS", RayGenKind::Rays as u32),
        ("FROM_POINTS", RayGenKind::Points as u32),
        ("FROM_PIXELS", RayGenKind::Pixels as u32),
        ("FROM_SORTED_POINTS", RayGenKind::SortedPoints as u32),
        ("FROM_SEGMENTS", RayGenKind::Segments as u32),
        ("FROM_PROBES", RayGenKind::Probes as u32),
        ("FROM_CELLS", RayGenKind::Cells as u32),
        ("SPHERE", Figure::Sphere as u32),
        ("POINT", Figure::Point as u32),
        ("SIGNED_POINT", Figure::SignedPoint as u32),
        ("BALL", Figure::Ball as u32),
        ("PC_HIT_SPHERE", Contact::Sphere as u32),
        ("PC_HIT_CLOSEST", Contact::Closest as u32),
        ("IS_SIGN", Params::IS_SIGN),
        ("SMALLEST_UNIT", segment::UNITS[0]),
        ("LARGEST_UNIT", segment::UNITS[1]),
        ("RECIPROCAL", segment::RECIPROCAL),
        ("WEIGHT_WORDS", WEIGHT_WORDS as u32),
        ("TILE_SIDE", TILE_SIDE),
        ("TILES", tiles::TILES as u32),
        ("NODE_LINKS", quads(offset_of!(Node, links))),
        ("NODE_SUMMARY", quads(offset_of!(Node, summary.layers))),
        ("NODE_QUADS", quads(size_of::<Node>())),
        ("PACK_INDICES", quads(offset_of!(TrianglePack, indices))),
        ("PACK_QUADS", quads(size_of::<TrianglePack>())),
        ("IS_FIELD", MeshFrame::IS_FIELD),
        ("FIELD_STARTS", quads(offset_of!(Layout, starts))),
        ("FIELD_SPANS", quads(size_of::<Layout>())),
        ("PLANE_QUADS", quads(size_of::<PlaneRecord>())),
        ("SHAPE_QUADS", quads(size_of::<ShapeRecord>())),
        ("NEAREST", Nearest::ID.into()),
        ("ANY", Any::ID.into()),
        ("ALL", All::ID.into()),
        ("COUNT", Count::ID.into()),
        ("INSIDE", Inside::ID.into()),
        ("SUM", Sums::ID.into()),
        ("RANGE", crate::ask::Ranges::ID.into()),
        ("EXPOSURE", crate::ask::Exposure::ID.into()),
        ("EVERYWHERE", crate::Facing::Everywhere as u32),
        ("COSINE", crate::Facing::Cosine as u32),
        ("GRAZING", crate::geometry::GRAZING.to_bits()),
        ("NO_RANGE", f32::INFINITY.to_bits()),
        ("PC_PARALLEL_LIMIT", PARALLEL_LIMIT.to_bits()),
        ("PC_HIT_FOUND", Hit::FOUND),
        ("PC_HIT_FRONT", Hit::FRONT),
        ("PC_HIT_UNFINISHED", Hit::UNFINISHED),
        ("PC_COUNT_UNFINISHED", COUNT_UNFINISHED),
        ("PC_FAR", Hit::MISS.t.to_bits()),
        ("LEAF", LEAF),
        ("EMPTY", EMPTY),
        ("BOX_PADDING", Bounds::PADDING.to_bits()),
        ("PC_NEAR", crate::geometry::NEAR.to_bits()),
        ("PC_BLENDING", crate::geometry::BLENDING.to_bits()),
        ("ROUNDING", rounding::ROUNDING.to_bits()),
        ("SEAM_WIDTH", rounding::SEAM_WIDTH.to_bits()),
        ("SEAM_DEPTH", rounding::SEAM_DEPTH.to_bits()),
        ("NOISE", rounding::NOISE.to_bits()),
        ("HIT_LAGS", Hit::LAGS),
        ("LAG", Hit::LAG),
        ("SOLID", Role::Solid as u32),
        ("CAVITY", Role::Cavity as u32),
        ("OPEN", Role::Open as u32),
        ("DIRECTIONS", ballot::DIRECTIONS.len() as u32),
        ("VOTERS", ballot::VOTERS),
        ("UPWARDS", ballot::UPWARDS),
        ("HEMISPHERE", ballot::HEMISPHERE),
        ("TERRAIN", ballot::Openness::Terrain as u32),
        ("SHEET", ballot::Openness::Sheet as u32),
        ("HAS_SEAMS", Params::HAS_SEAMS),
        ("BEYOND_REACH", crate::scene::collider_frame::BEYOND_REACH.to_bits()),
        ("MIN_SLOPE", MIN_SLOPE.to_bits()),
        ("SHORT_DIRECTION", SHORT_DIRECTION.to_bits()),
        ("RECT", ShapeKind::Rect as u32),
        ("MESH", ShapeKind::Mesh as u32),
        ("CAPSULE", ShapeKind::Capsule as u32),
        ("BOX", ShapeKind::Box as u32),
        ("PARALLEL", crate::scene::collider_frame::PARALLEL.to_bits()),
        ("APART", crate::scene::collider_frame::APART.to_bits()),
        ("NO_CLIP", ShapeRecord::NO_CLIP),
        ("TWO_SIDED", Material::TWO_SIDED),
        ("UNUSED_TRIANGLE", TrianglePack::UNUSED),
    ] {
        let mut declared =
            modules.iter().flat_map(|m| m.constants.iter().map(move |(_, c)| (m, c)));
        let (module, constant) =
            declared.find(|(_, c)| c.name.as_deref() == Some(name)).expect(name);
        let found = match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => value,
            Expression::Literal(Literal::F32(value)) => value.to_bits(),
            ref other => panic!("{name} is {other:?}"),
        };
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn votes_have_their_twins_directions() {
    for (name, sign) in [("RISING", 1), ("FALLING", -1)] {
        let bits = |axis: usize| {
            ballot::DIRECTIONS.iter().rfold(0, |bits, it| bits << 1 | u32::from(it[axis] == sign))
        };
        let [x, y, z] = [0, 1, 2].map(bits);
        let declaration = format!("const {name}: vec3u = vec3u({x:#09x}u, {y:#09x}u, {z:#09x}u);");
        assert!(INSIDE.source(None).contains(&declaration), "{declaration}");
    }
}

#[test]
fn every_binding_is_declared_as_the_shader_uses_it() {
    for program in PROGRAMS {
        for (_, variable) in parse(program).global_variables.iter() {
            let Some(slot) = &variable.binding else { continue };
            let expected = match variable.space {
                AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                    Binding::Write
                }
                AddressSpace::Storage { .. } => Binding::Read,
                _ => Binding::Uniform,
            };
            assert_eq!(
                program.groups()[slot.group as usize][slot.binding as usize],
                expected,
                "{:?}",
                variable.name
            );
        }
    }
}

/// naga writes `a & b` as it is, which is an int in C++, and Metal refuses to narrow that to a bool
/// in a braced list.
#[test]
fn no_struct_is_constructed_in_a_way_that_metal_refuses() {
    for source in [INSIDE.source(None), EVERYTHING.source(None), crate::wgsl::SOURCE.to_owned()] {
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let entry_points = module.entry_points.iter().map(|entry| &entry.function);
        for function in module.functions.iter().map(|(_, function)| function).chain(entry_points) {
            for (_, expression) in function.expressions.iter() {
                let Expression::Compose { ty, components } = expression else { continue };
                let TypeInner::Struct { members, .. } = &module.types[*ty].inner else { continue };
                for (member, &value) in members.iter().zip(components) {
                    let kind = module.types[member.ty].inner.scalar_kind();
                    let is_bitwise = matches!(
                        function.expressions[value],
                        Expression::Binary {
                            op: BinaryOperator::And | BinaryOperator::InclusiveOr,
                            ..
                        }
                    );
                    assert!(
                        !(kind == Some(ScalarKind::Bool) && is_bitwise),
                        "{:?} sets {:?} with & or |; use && or ||",
                        function.name,
                        member.name
                    );
                }
            }
        }
    }
}
