//! An ordinary forward renderer. All it knows of picking is one buffer, bound for its shader.

use glam::{Mat4, Vec2, Vec3};
use planecast::Ray;
use planecast::wgpu31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use planecast::wgpu31::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};

/// A row is a multiple of 256 bytes, as a copy to a buffer needs.
pub const SIZE: [u32; 2] = [960, 600];
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub colour: Vec3,
    pub shape: u32,
}

pub struct Renderer {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    clip_from_world: Mat4,
    hit: wgpu::Buffer,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    image: wgpu::TextureView,
}

impl Renderer {
    pub fn new(device: &wgpu::Device, clip_from_world: Mat4, hit: &wgpu::Buffer) -> Self {
        let target = |format, sample_count, usage| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&Default::default())
        };
        Self {
            device: device.clone(),
            pipeline: pipeline(device),
            clip_from_world,
            hit: hit.clone(),
            samples: target(COLOUR, SAMPLES, TextureUsages::empty()),
            depth: target(DEPTH, SAMPLES, TextureUsages::empty()),
            image: target(COLOUR, 1, TextureUsages::COPY_SRC),
        }
    }

    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        vertices: &[Vertex],
        cursor: Vec2,
        ray: &Ray,
    ) {
        let frame = [
            self.clip_from_world.as_ref(),
            &cursor.to_array()[..],
            bytemuck::cast_ref::<_, [f32; 6]>(ray),
        ];
        let frame = self.buffer(BufferUsages::STORAGE, &frame.concat());
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: self.hit.as_entire_binding() },
            ],
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.image),
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_buffer(0, self.buffer(BufferUsages::VERTEX, vertices).slice(..));
        pass.draw(0..vertices.len() as u32, 0..2);
    }

    /// Writes the last frame to a PNG file.
    pub fn save(&self, queue: &wgpu::Queue, path: &str) -> crate::Result<()> {
        let ([width, height], image) = (SIZE, self.image.texture());
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = &self.buffer(usage, &vec![0u32; (width * height) as usize]);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(image.as_image_copy(), destination, image.size());
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;

        let mut png = png::Encoder::new(std::fs::File::create(path)?, width, height);
        png.set_color(png::ColorType::Rgba);
        let mut png = png.write_header()?;
        png.write_image_data(&buffer.get_mapped_range(..)?)?;
        Ok(png.finish()?)
    }

    fn buffer(&self, usage: BufferUsages, items: &[impl bytemuck::Pod]) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = [planecast::wgsl::SOURCE, include_str!("shader.wgsl")].concat();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
