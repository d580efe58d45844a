//! A renderer that picks in its own encoder, and paints what it picked with the exported WGSL.

use glam::{Vec3, vec3};
use planecast::{Camera, Depth, Hit, Query, Rect, Scene, Transform};

use crate::wgpu31::suite::host::{HIT, Host, USAGE};
use planecast::wgpu31::{DeviceRays, DeviceScene, Readback, wgpu};

/// One row of 64 pixels: red where the picked shape is, and green where the host's own shapes are.
const SHADER: &str = "
    @group(0) @binding(0) var<storage> picked: PcHit;
    @group(0) @binding(1) var<storage> seen: array<PcHit>;

    @vertex
    fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    }

    @fragment
    fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
        let hit = seen[u32(pixel.x)];
        let glows = pc_is_hit(picked) && pc_is_front(hit) && !pc_is_unfinished(hit)
            && hit.shape == picked.shape && hit.shape != pc_miss().shape;

        let packed: PcPackedRay = pc_pack_ray(PcRay(vec3f(pixel.x, 0.5, 0.0), vec3f(0.0, 0.0, 1.0)));
        let ray = pc_unpack_ray(packed);
        let wall = PcPlane(vec3f(0.0, 0.0, -1.0), 2.0);
        let at = pc_point_at(ray, pc_plane_enter(ray, wall));
        let sign: PcRect = pc_rect(vec3f(0.0, 0.0, at.z), vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0),
            vec2f(0.0), vec2f(4.0, 1.0));
        let flag: PcCrossing = pc_triangle_crossing(ray, vec3f(8.0, 0.0, 1.0), vec3f(12.0, 0.0, 1.0),
            vec3f(8.0, 1.0, 1.0));
        let is_own = pc_is_valid(ray) && pc_plane_crossing(ray, wall).front
            && (pc_rect_crossing(ray, sign).found || (flag.found && flag.t > flag.uv.y));
        return vec4f(f32(glows), f32(is_own), f32(PC_COUNT_UNFINISHED == 0u), 1.0);
    }";

#[test]
fn the_shape_under_the_cursor_lights_up() -> Result<(), Box<dyn std::error::Error>> {
    let host = Host::new();
    let (picked, seen) = (host.blank(HIT), host.blank(64 * HIT));
    let row = host.buffer_for(USAGE | wgpu::BufferUsages::COPY_DST, &[0u8; 256]);
    let painter = Painter::new(&host.device, [&picked, &seen]);

    // Left-handed and orthographic, with one unit for each pixel and the eye at x = 32.
    let view = glam::Mat4::from_translation(vec3(-32.0, 0.0, 0.0)).to_cols_array();
    let projection = glam::Mat4::from_scale(vec3(1.0 / 32.0, 2.0, 0.01)).to_cols_array();
    let camera = Camera::matrices(view, projection, Depth::Standard, [0.0, 0.0, 64.0, 1.0])
        .scale_factor(2.0)
        .build()?;
    let mut scene = Scene::new();
    let card = scene.add(Rect::new([8.0, 8.0]))?;

    let mut raycaster = host.raycaster();
    let mut device_scene = DeviceScene::new(&host.device);
    let mut picks = Readback::<Hit>::new(&host.device, 3)?;
    let mut pictures = Readback::<[u8; 4], ()>::new(&host.device, 3)?;
    for (frame, x) in [(0, 50.0), (1, 22.0)] {
        scene.set_transform(card, Transform::at(Vec3::X * x + Vec3::Z * 5.0))?;
        let mut encoder = host.encoder();
        device_scene.update(&mut encoder, &scene)?;
        let (cursor, pixels) =
            (DeviceRays::point(&camera, [10.0, 0.25]), DeviceRays::pixels(&camera)?);
        raycaster.nearest(&mut encoder, &device_scene, &Query::new(), cursor, picked.slice(..))?;
        raycaster.nearest(&mut encoder, &device_scene, &Query::new(), pixels, seen.slice(..))?;
        painter.draw(&mut encoder, &row);
        assert!(picks.record(&mut encoder, picked.slice(..), frame)?);
        assert!(pictures.record(&mut encoder, row.slice(..), ())?);
        host.finish(encoder);
    }

    for (frame, shape, red) in [(0, None, vec![]), (1, Some(card), (18..26).collect())] {
        let (number, hits) = picks.receive()?.ok_or("no pick")?;
        assert_eq!((number, hits[0].shape()), (frame, shape));
        let ((), pixels) = pictures.receive()?.ok_or("no picture")?;
        let lit = |channel: usize| (0..64).filter(|&x| pixels[x][channel] > 0).collect::<Vec<_>>();
        assert_eq!([lit(0), lit(1), lit(2)], [red, vec![0, 1, 2, 3, 8, 9], vec![]]);
    }
    assert!(!picks.is_pending());
    Ok(())
}

struct Painter {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    target: wgpu::Texture,
}

impl Painter {
    fn new(device: &wgpu::Device, [picked, seen]: [&wgpu::Buffer; 2]) -> Self {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let source = wgpu::ShaderSource::Wgsl([planecast::wgsl::SOURCE, SHADER].concat().into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: picked.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: seen.as_entire_binding() },
            ],
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 64, height: 1, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { pipeline, group, target }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        let destination = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            destination,
            self.target.size(),
        );
    }
}
