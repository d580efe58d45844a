//! Translates the kernels as wgpu does for DX12 and Metal.

use std::collections::{HashMap, HashSet};

use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{Module, ShaderStage};

use super::testing::validated;
use super::{Collector, Contents, Kernel, Program, RayGenKind, SceneBindings, Shells, Stack};
use crate::job::{
    All, Any, Closest, Count, Exposure, Inside, Nearest, Overlaps, QueryKind, SignedDistances, Sums,
};
use crate::scene::Query;

const RAY_GENS: [RayGenKind; 8] = {
    use RayGenKind::*;
    [Rays, Points, Pixels, SortedPoints, Segments, Probes, Cells, Fan]
};

fn three_switches() -> impl Iterator<Item = [bool; 3]> {
    (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0))
}

/// Every query from every source of rays, in every program, and for every kind of scene.
fn scene_kernels() -> HashSet<Kernel> {
    let mut collectors = HashSet::new();
    for kind in [Nearest::INFO, Any::INFO, All::INFO, Count::INFO, Inside::INFO, Sums::INFO] {
        for [per_shape, prunes, _] in three_switches() {
            collectors.insert(Collector::new(
                kind,
                &Query::new().with_per_shape(per_shape),
                prunes,
            ));
        }
    }
    let (nearest, sum) = (Nearest::INFO, Sums::INFO);
    let [nearest, sum] = [nearest, sum].map(|kind| Collector::new(kind, &Query::new(), false));
    let full = Contents { meshes: true, fields: true, colliders: true, two_sided: true };
    let plain = SceneBindings::default();

    let mut variants = Vec::new();
    for ray_gen in RAY_GENS {
        let fitting = collectors.iter().filter(|&&it| it != sum || ray_gen == RayGenKind::Fan);
        variants.extend(fitting.map(|&collector| {
            let shells = if collector.query == Inside::ID { Shells::Inside } else { plain.shells };
            (ray_gen, collector, full, SceneBindings { shells, ..plain })
        }));
    }
    for [a, b, c] in three_switches() {
        let bindings = SceneBindings { split: a, filters: b, normals: c, ..plain };
        variants.extend([
            (RayGenKind::Rays, nearest, full, bindings),
            (RayGenKind::Fan, nearest, full, bindings),
            (RayGenKind::Fan, sum, full, bindings),
            (
                RayGenKind::Rays,
                nearest,
                Contents { meshes: a, fields: false, colliders: b, two_sided: c },
                plain,
            ),
        ]);
    }
    let sphere = Query::new().with_radius(1.0);
    let extras = SceneBindings { filters: true, normals: true, ..plain };
    let glass = SceneBindings { filters: true, shells: Shells::Transmission, ..plain };
    for (ray_gen, kind, query, bindings) in [
        (RayGenKind::Fan, Exposure::INFO, Query::new(), plain),
        (RayGenKind::Fan, Exposure::INFO, Query::new(), glass),
        (RayGenKind::Segments, Nearest::INFO, sphere, extras),
        (RayGenKind::Fan, Sums::INFO, sphere, plain),
        (RayGenKind::Probes, Closest::INFO, Closest::own(Query::new()), plain),
        (RayGenKind::Cells, SignedDistances::INFO, SignedDistances::own(Query::new()), plain),
        (RayGenKind::Probes, Overlaps::INFO, Overlaps::own(sphere), extras),
    ] {
        variants.push((ray_gen, Collector::new(kind, &query, false), full, bindings));
    }
    let kernels = |(ray_gen, collector, contents, bindings)| {
        [Stack::Full, Stack::Short].map(|stack| Kernel::Scene {
            ray_gen,
            collector,
            contents,
            bindings,
            stack,
        })
    };
    variants.into_iter().flat_map(kernels).collect()
}

fn other_kernels() -> HashSet<Kernel> {
    let entry_points = |program: Program| {
        let names = validated(program).0.entry_points.into_iter().map(|entry| &*entry.name.leak());
        names.collect::<Vec<_>>()
    };
    let mut kernels = HashSet::from([Kernel::PackLists]);
    kernels.extend(
        entry_points(Program::Sums).into_iter().map(|entry_point| Kernel::Sums { entry_point }),
    );
    kernels.extend(
        entry_points(Program::SortPoints)
            .into_iter()
            .map(|entry_point| Kernel::SortPoints { entry_point }),
    );
    for ray_gen in RAY_GENS {
        for entry_point in entry_points(Program::Plane { is_fan: ray_gen == RayGenKind::Fan }) {
            kernels.extend([false, true].map(|plane_per_ray| Kernel::Plane {
                entry_point,
                ray_gen,
                plane_per_ray,
            }));
        }
    }
    kernels
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String, hlsl::Error> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        special_constants_binding: Some(hlsl::BindTarget { space: 9, ..Default::default() }),
        ..Default::default()
    };
    let mut text = String::new();
    let written =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{:?}", written.entry_point_names);
    Ok(text)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String, msl::Error> {
    let restrict = BoundsCheckPolicy::Restrict;
    let options = msl::Options {
        lang_version: (2, 0),
        bounds_check_policies: BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            ..Default::default()
        },
        ..Default::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &Default::default())?;
    assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{:?}", written.entry_point_names);
    Ok(text)
}

#[test]
fn every_kernel_translates_to_hlsl_and_msl() {
    let mut parsed = HashMap::new();
    for kernel in scene_kernels().into_iter().chain(other_kernels()) {
        let (module, info) =
            parsed.entry(kernel.program()).or_insert_with(|| validated(kernel.program()));
        let constants: PipelineConstants =
            kernel.constants().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let entry_point = Some((ShaderStage::Compute, kernel.entry_point()));
        let (module, info) =
            pipeline_constants::process_overrides(module, info, entry_point, &constants)
                .unwrap_or_else(|error| panic!("{kernel:?}: {error}"));

        let hlsl = to_hlsl(&module, &info).unwrap_or_else(|error| panic!("{kernel:?}: {error}"));
        assert!(hlsl.contains("[numthreads("), "{kernel:?}");
        let msl = to_msl(&module, &info).unwrap_or_else(|error| panic!("{kernel:?}: {error}"));
        assert!(msl.contains("kernel void "), "{kernel:?}");
    }
}
