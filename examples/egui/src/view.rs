//! A camera, and just enough 3D drawing on egui's painter.

use eframe::egui::{self, Color32, Painter, Pos2, Rgba, ecolor::Hsva};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Quat, Vec3, vec3};
use planecast::{Camera, Depth, Geometry, Result, Scene, ShapeId};

const EYE: Vec3 = vec3(0.0, 8.0, 10.0);
const TO_SUN: Vec3 = vec3(-0.45, 0.77, 0.45);

pub struct View {
    pub camera: Camera,
    clip_from_world: Mat4,
    area: egui::Rect,
}

impl View {
    /// The viewport and the pointer are both in egui's points, so no scale factor is needed.
    pub fn new(area: egui::Rect) -> Result<Self> {
        let view = view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y);
        let projection = proj::directx::perspective(0.7, area.aspect_ratio(), 0.1, 100.0);
        let viewport = [area.left(), area.top(), area.width(), area.height()];
        let [view_columns, columns] = [view, projection].map(|matrix| matrix.to_cols_array());
        let camera = Camera::matrices(view_columns, columns, Depth::Standard, viewport).build()?;
        Ok(Self { camera, clip_from_world: projection * view, area })
    }

    pub fn paint(&self, painter: &Painter, scene: &Scene, lit: Option<ShapeId>) {
        for i in (-5..=5).map(|i| i as f32) {
            for ends in [[[i, -5.0], [i, 5.0]], [[-5.0, i], [5.0, i]]] {
                let ends = ends.map(|[x, z]| self.project(vec3(x, 0.0, z)));
                painter.line_segment(ends, (1.0, Color32::from_gray(70)));
            }
        }

        let meshes = scene.iter().filter_map(|(id, shape)| match shape.geometry() {
            Geometry::Mesh(mesh, place) => Some((id, mesh, place)),
            _ => None,
        });
        let mut meshes: Vec<_> = meshes.collect();
        meshes.sort_by(|a, b| a.2.position()[2].total_cmp(&b.2.position()[2]));

        let mut faces = egui::Mesh::default();
        for (id, mesh, place) in meshes {
            let to_world = |corner: u32| {
                let scaled =
                    Vec3::from(mesh.vertices()[corner as usize]) * Vec3::from(place.scale());
                Quat::from_array(place.rotation()) * scaled + Vec3::from(place.position())
            };
            let (saturation, value) = if lit == Some(id) { (0.9, 1.0) } else { (0.55, 0.3) };
            for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(to_world)) {
                let normal = (b - a).cross(c - a).normalize();
                if normal.dot(EYE - a) > 0.0 {
                    let light = 0.25 + 0.9 * normal.dot(TO_SUN).max(0.0);
                    let colour =
                        Hsva::new(0.06 + 0.21 * id.index() as f32, saturation, value * light, 1.0);
                    for corner in [a, b, c] {
                        faces.indices.push(faces.vertices.len() as u32);
                        faces.colored_vertex(self.project(corner), Rgba::from(colour).into());
                    }
                }
            }
        }
        painter.add(faces);
    }

    fn project(&self, point: Vec3) -> Pos2 {
        let clip = self.clip_from_world.project_point3(point);
        self.area.center() + egui::vec2(clip.x, -clip.y) * self.area.size() / 2.0
    }
}
