//! Picking on eframe's own wgpu 30 device. Hover to light a block up, and drag it along the ground.
//!
//!     cargo run --manifest-path examples/egui/Cargo.toml

mod picker;
mod view;

use std::sync::Arc;

use eframe::egui::{self, Align2, CursorIcon, FontId, Sense};
use eframe::egui_wgpu::WgpuSetup;
use glam::{Quat, Vec3};
use planecast::{Mesh, Plane, Ray, Result, Scene, Shape, ShapeId, Transform};

use picker::{Picker, Pointer};
use view::View;

fn main() -> eframe::Result {
    let mut options = eframe::NativeOptions { multisampling: 4, ..Default::default() };
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        // On GL, eframe would ask for WebGL's limits, which allow no compute shaders.
        setup.device_descriptor = Arc::new(|_| Default::default());
    }
    eframe::run_native(
        "planecast",
        options,
        Box::new(|context| {
            let gpu = context.wgpu_render_state.as_ref().ok_or("eframe is not using wgpu")?;
            let picker = Picker::new(&gpu.device, &gpu.queue)?;
            Ok(Box::new(App { scene: blocks()?, picker, hovered: None, held: None, down: false }))
        }),
    )
}

struct App {
    scene: Scene,
    picker: Picker,
    hovered: Option<ShapeId>,
    /// The block being dragged, and the point by which it is held.
    held: Option<(ShapeId, Vec3)>,
    /// The button, as of the last pick that came back.
    down: bool,
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            let corner = ui.cursor().min;
            let status = match (self.viewport(ui), self.held, self.hovered) {
                (Err(error), ..) => error.to_string(),
                (_, Some((id, _)), _) => format!("Dragging {id}"),
                (_, _, Some(id)) => format!("Hovering over {id}"),
                _ => "Point at a block, and drag it".to_owned(),
            };
            let font = FontId::proportional(18.0);
            ui.painter().text(corner, Align2::LEFT_TOP, status, font, ui.visuals().text_color());
        });
    }
}

impl App {
    fn viewport(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        let view = View::new(response.rect)?;

        while let Some((pointer, hit)) = self.picker.receive()? {
            self.hovered = hit.shape();
            if pointer.down != self.down {
                let grip = Vec3::from(view.camera.ray(pointer.position).point_at(hit.t()));
                self.held = hit.shape().filter(|_| pointer.down).map(|id| (id, grip));
                self.down = pointer.down;
            }
        }

        // A point outside the viewport hits nothing.
        let position = ui.input(|input| input.pointer.latest_pos()).map_or([-1.0; 2], Into::into);
        let down = response.is_pointer_button_down_on();
        if down {
            self.drag(&view.camera.ray(position))?;
        }
        self.picker.pick(&self.scene, &view.camera, Pointer { position, down })?;
        if self.picker.is_pending() {
            ui.request_repaint();
        }

        let lit = self.held.map(|(id, _)| id).or(self.hovered);
        if lit.is_some() {
            ui.set_cursor_icon(if down { CursorIcon::Grabbing } else { CursorIcon::Grab });
        }
        view.paint(&painter, &self.scene, lit);
        Ok(())
    }

    /// Slides the held block along the ground, so that the same point of it stays under the pointer.
    fn drag(&mut self, ray: &Ray) -> Result<()> {
        let Some((id, grip)) = &mut self.held else { return Ok(()) };
        let Some(t) = Plane::from_normal_and_point(Vec3::Y, *grip).raycast(ray) else {
            return Ok(());
        };
        let step = (Vec3::from(ray.point_at(t)) - *grip).with_y(0.0);
        *grip += step;
        let place = self.scene.get(*id).and_then(Shape::transform).unwrap_or_default();
        self.scene.set_transform(*id, place.with_position(Vec3::from(place.position()) + step))
    }
}

fn blocks() -> Result<Scene> {
    let corners = (0..8).map(|i| [i & 1, i >> 1 & 1, i >> 2].map(|bit| bit as f32 - 0.5));
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let cube =
        Mesh::new(corners, faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]))?;

    let mut scene = Scene::new();
    for (x, z, height) in [(-3.0, 1.0, 1.2), (-0.8, -2.0, 2.2), (0.6, 1.6, 0.8), (3.0, -1.0, 1.6)] {
        let place = Transform::at([x, height / 2.0, z]).with_scale([1.3, height, 1.3]);
        scene.add(cube.placed(place.with_rotation(Quat::from_rotation_y(0.5 + x))))?;
    }
    Ok(scene)
}
