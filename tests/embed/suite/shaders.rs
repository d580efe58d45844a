//! A host's own shaders, built on the exported WGSL.

use planecast::{Backend, Caster, Hit, Plane, Query, Ray, Rect, Scene, Transform, vector, wgsl};

use super::embed::DeviceRays;
use super::embed::wgpu::{self, Buffer, CommandEncoder};
use super::host::{HIT, Host};
use crate::scenes::{octahedron, stairs};

/// Records `main` of `source` for each of `invocations`, with `buffers` bound in order.
fn dispatch(
    host: &Host,
    encoder: &mut CommandEncoder,
    source: &str,
    buffers: &[&Buffer],
    invocations: u32,
) {
    let source = wgpu::ShaderSource::Wgsl([wgsl::SOURCE, source].concat().into());
    let pipeline = host.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &host
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        })
        .collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let group = host.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    });
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(invocations, 1, 1);
}

/// For each ray, the nearest of `count` crossings. `crossing` is WGSL in `ray`, `data` and `i`.
fn cross(rays: &[Ray], item: &str, data: &[f32], count: u32, crossing: &str) -> Vec<Hit> {
    let source = format!(
        "@group(0) @binding(0) var<storage> rays: array<PcPackedRay>;
         @group(0) @binding(1) var<storage> data: array<{item}>;
         @group(0) @binding(2) var<storage, read_write> hits: array<PcHit>;

         @compute @workgroup_size(1)
         fn main(@builtin(global_invocation_id) id: vec3u) {{
             let ray = pc_unpack_ray(rays[id.x]);
             var hit = pc_miss();
             for (var i = 0u; i < {count}u; i++) {{
                 let c = {crossing};
                 if c.found && c.t < hit.t {{
                     hit = PcHit(c.t, 0u, i, c.uv.x, c.uv.y, 0, 1u + 2u * u32(c.front));
                 }}
             }}
             hits[id.x] = hit;
         }}"
    );
    let host = Host::new();
    let (hits, mut encoder) = (host.blank(rays.len() as u64 * HIT), host.encoder());
    dispatch(
        &host,
        &mut encoder,
        &source,
        &[&host.buffer(rays), &host.buffer(data), &hits],
        rays.len() as u32,
    );
    host.finish(encoder);
    host.read(&hits)
}

/// Rays from all around, towards the middle.
fn inward_rays() -> Vec<Ray> {
    let mut random = fastrand::Rng::with_seed(6);
    let mut point = |reach: f32| [(); 3].map(|()| (2.0 * random.f32() - 1.0) * reach);
    let ray = |from: [f32; 3], to: [f32; 3]| Ray::new(from, [0, 1, 2].map(|i| to[i] - from[i]));
    (0..300).map(|_| ray(point(9.0), point(4.0))).collect()
}

#[track_caller]
fn assert_like_the_cpu(shape: impl Into<planecast::Shape>, rays: &[Ray], found: &[Hit]) {
    let mut scene = Scene::new();
    scene.add(shape).unwrap();
    let cpu = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let expected = cpu.nearest(&scene, &Query::new(), rays).unwrap();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected.iter()) {
        let kind = |hit: &Hit| (hit.is_hit(), hit.is_front(), hit.primitive());
        let place = |hit: &Hit| glam::vec3(hit.t().ln_1p(), hit.uv()[0], hit.uv()[1]);
        let agree =
            kind(found) == kind(expected) && place(found).abs_diff_eq(place(expected), 1e-4);
        assert!(agree, "{found:?} is not {expected:?}");
    }
    for kind in [(true, true), (true, false), (false, false)] {
        assert!(found.iter().any(|hit| (hit.is_hit(), hit.is_front()) == kind), "no {kind:?}");
    }
}

#[test]
fn a_hosts_plane() {
    let (plane, rays) = (Plane::from_normal_and_point([1.0, 2.0, -3.0], [0.5; 3]), inward_rays());
    let data: [f32; 4] = bytemuck::cast(plane);
    let found = cross(&rays, "PcPlane", &data, 1, "pc_plane_crossing(ray, data[i])");
    assert_like_the_cpu(plane, &rays, &found);
}

#[test]
fn a_hosts_rectangles() {
    let (position, rotation, rays) = ([0.5, -1.0, 0.25], [0.5, 0.1, -0.5, 0.7], inward_rays());
    let [x, y] = [[2.0, 0.0, 0.0], [0.0, 0.5, 0.0]].map(|axis| vector::rotate(rotation, axis));
    // The second one is scaled to nothing.
    let data = [position, x, y, [0.0; 3], x, [0.0; 3]].map(|[x, y, z]| [x, y, z, 0.0]);
    let rect =
        "pc_rect(data[i][0].xyz, data[i][1].xyz, data[i][2].xyz, vec2f(-1, -6), vec2f(3, 2))";
    let found =
        cross(&rays, "mat3x4f", data.as_flattened(), 2, &format!("pc_rect_crossing(ray, {rect})"));

    let transform = Transform::at(position).with_rotation(rotation).with_scale([2.0, 0.5, 1.0]);
    let rect = Rect::new([4.0, 8.0]).with_pivot([0.25, 0.75]).with_transform(transform);
    assert_like_the_cpu(rect, &rays, &found);
}

#[test]
fn a_hosts_triangles_are_watertight() {
    let (mesh, mut rays) = (octahedron(), inward_rays());
    let corners = mesh.triangles().as_flattened().iter().map(|&i| mesh.vertices()[i as usize]);
    let data: Vec<f32> = corners.flat_map(|[x, y, z]| [x, y, z, 0.0]).collect();
    rays.extend([Ray::from_raw([0.0; 3], [0.0; 3]), Ray::from_raw([f32::NAN; 3], [1.0; 3])]);
    let ordinary = rays.len();
    // From the centre, through the corners and along the edges.
    rays.extend(
        (0..=64).map(|i| Ray::from_raw([0.0; 3], [i as f32 / 16.0, 4.0 - i as f32 / 16.0, 0.0])),
    );

    let triangle = "pc_triangle_crossing(ray, data[i][0].xyz, data[i][1].xyz, data[i][2].xyz)";
    let found = cross(&rays, "mat3x4f", &data, 8, triangle);
    assert_like_the_cpu(mesh.placed(Transform::IDENTITY), &rays[..ordinary], &found[..ordinary]);
    assert!(found[ordinary..].iter().all(|hit| hit.is_hit() && !hit.is_front()));
}

#[test]
fn a_host_makes_rays_and_uses_their_hits_without_leaving_the_device() {
    const MAKE: &str = "
        @group(0) @binding(0) var<storage, read_write> rays: array<PcPackedRay>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;

        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            rays[id.x] = pc_pack_ray(PcRay(vec3f(10.0 * f32(id.x), 1.0, -8.0), vec3f(0.0, 0.0, 1.0)));
            atomicAdd(&count, 1u);
        }";
    const USE: &str = "
        @group(0) @binding(0) var<storage> rays: array<PcPackedRay>;
        @group(0) @binding(1) var<storage> hits: array<PcHit>;
        @group(0) @binding(2) var<storage, read_write> points: array<vec4f>;

        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let ray = pc_unpack_ray(rays[id.x]);
            let hit = hits[id.x];
            let enter = pc_plane_enter(ray, PcPlane(vec3f(0.0, 0.0, 1.0), 10.0));
            let sound = pc_is_hit(hit) && pc_is_front(hit) && !pc_is_unfinished(hit);
            points[id.x] = vec4f(select(vec3f(), pc_point_at(ray, hit.t), sound), enter);
        }";
    let host = Host::new();
    let (scene, mut encoder) = (host.upload(&stairs(2)), host.encoder());
    let (rays, count) = (host.blank(8 * 24), host.buffer(&[0u32]));
    let (hits, points) = (host.blank(8 * HIT), host.blank(3 * 16));

    dispatch(&host, &mut encoder, MAKE, &[&rays, &count], 3);
    let made = DeviceRays::buffer(rays.slice(..)).with_count_from(&count, 0);
    host.raycaster().nearest(&mut encoder, &scene, &Query::new(), made, hits.slice(..)).unwrap();
    dispatch(&host, &mut encoder, USE, &[&rays, &hits, &points], 3);
    host.finish(encoder);

    let expected = [[0.0, 1.0, 0.0, -2.0], [10.0, 1.0, 1.0, -2.0], [0.0, 0.0, 0.0, -2.0]];
    assert_eq!(host.read::<[f32; 4]>(&points), expected);
}
