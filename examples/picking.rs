//! Picking in a small headless renderer. A scripted cursor chooses a colour on a panel, then grabs
//! a block and drags it along the ground. The last frame goes to picking.png.
//!
//!     cargo run --example picking --features wgpu-31
//!
//! Each frame's hit is used twice: at once by the render pass, which lights up what is under the
//! cursor, and a frame later by the program, which is told of clicks through a `Readback`.

#[path = "picking/renderer.rs"]
mod renderer;
#[path = "picking/world.rs"]
mod world;

use glam::camera::rh::{proj, view};
use glam::{Vec2, Vec3, vec2, vec3};
use planecast::wgpu31::{DeviceRays, DeviceScene, Raycaster, Readback, wgpu};
use planecast::{Camera, Depth, Hit, Query, Ray};

use renderer::{Renderer, SIZE};
use world::World;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The cursor goes to each place in turn, with its button up or down.
const SCRIPT: [(Vec2, bool); 4] = [
    (vec2(125.0, 215.0), false),
    (vec2(125.0, 215.0), true),
    (vec2(285.0, 345.0), false),
    (vec2(640.0, 385.0), true),
];

fn main() -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let [width, height] = SIZE.map(|side| side as f32);
    let view = view::look_at_mat4(vec3(0.0, 6.0, 10.0), vec3(0.0, 0.7, 0.0), Vec3::Y);
    let projection = proj::directx::perspective_infinite_reverse(0.62, width / height, 0.1);
    let (viewport, depth) = ([0.0, 0.0, width, height], Depth::Reversed);
    let camera =
        Camera::matrices(view.to_cols_array(), projection.to_cols_array(), depth, viewport)
            .build()?;

    let mut world = World::new()?;
    let mut raycaster = Raycaster::new(&device)?;
    let mut scene = DeviceScene::new(&device);
    let mut clicks = Readback::<Hit, Ray>::new(&device, 3)?;
    let hit = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("hit"),
        size: size_of::<Hit>() as u64,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let renderer = Renderer::new(&device, projection * view, &hit);

    let mut was_down = false;
    for (cursor, down) in frames() {
        let ray = camera.ray(cursor);
        while let Some((ray, hits)) = clicks.receive()? {
            world.click(&ray, &hits[0]);
        }
        if down {
            world.drag(&ray)?
        } else {
            world.release()
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        scene.update(&mut encoder, &world.scene)?;
        let rays = DeviceRays::point(&camera, cursor);
        raycaster.nearest(&mut encoder, &scene, &Query::new(), rays, hit.slice(..))?;
        if down && !was_down {
            clicks.record(&mut encoder, hit.slice(..), ray)?;
        }
        was_down = down;
        renderer.draw(&mut encoder, &world.vertices(), cursor, &ray);
        queue.submit([encoder.finish()]);

        // With no window to pace the frames, this stands in for waiting on the display.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    renderer.save(&queue, "picking.png")?;
    println!("wrote picking.png");
    Ok(())
}

/// The cursor and its button in each frame.
fn frames() -> impl Iterator<Item = (Vec2, bool)> {
    SCRIPT.iter().zip(&SCRIPT[1..]).flat_map(|(&(from, _), &(to, down))| {
        let steps = (from.distance(to) / 24.0).ceil().max(1.0);
        (0..=steps as u32).map(move |step| (from.lerp(to, step as f32 / steps), down))
    })
}
