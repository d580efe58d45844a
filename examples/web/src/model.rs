//! The scene, and the camera that circles it.

use std::cell::OnceCell;

use glam::camera::rh::{proj, view};
use glam::{DVec3, Mat4, Quat, Vec2, Vec3};
use planecast::io::{Input, Reader, SceneFile};
use planecast::verify::Reference;
use planecast::{Camera, Depth, Geometry, Hit, Ray, Scene, Transform};
use wasm_bindgen::prelude::*;

use crate::picture::{HEIGHT, WIDTH};
use crate::{Result, knot};

/// More would not fit a browser's 4 GiB beside the file and `verify`'s trees.
const MAX_TRIANGLES: usize = 8_000_000;
const RADII: std::ops::RangeInclusive<f32> = 1e-12..=1e12;
const FIELD_OF_VIEW: f32 = 0.7;

pub struct Model {
    pub scene: Scene,
    pub summary: String,
    file: Option<SceneFile>,
    reference: OnceCell<Reference>,
    centre: Vec3,
    radius: f32,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Orbit {
    pub yaw: f32,
    pub pitch: f32,
    /// In radii of the model.
    pub distance: f32,
    pub is_z_up: bool,
}

#[wasm_bindgen]
impl Orbit {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }
}

pub struct View {
    pub camera: Camera,
    pub towards_eye: Vec3,
    clip_from_world: Mat4,
}

impl Model {
    pub fn knot() -> Result<Self> {
        let (mesh, mut scene) = (knot::mesh()?, Scene::new());
        scene.add(mesh.placed(Transform::IDENTITY))?;
        Ok(Self::new(scene, format!("A knot of {} triangles", mesh.triangles().len()), None))
    }

    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let reader = Reader::new().with_auto_origin().with_max_triangles(MAX_TRIANGLES);
        let file = reader.scene(Input::seekable(name, std::io::Cursor::new(bytes)))?;
        let (shapes, triangles) = (file.scene().len(), file.triangle_count());
        let mut summary = format!("{name}\nTriangles: {triangles}. Shapes: {shapes}.");
        summary.extend(file.warnings().iter().map(|warning| format!("\n{warning}")));
        let model = Self::new(file.scene().clone(), summary, Some(file));
        if !RADII.contains(&model.radius) {
            let size = 2.0 * model.radius;
            return Err(JsError::new(&format!(
                "{name} is {size:e} across, which a camera in f32 cannot frame; scale it, or remove its stray vertices"
            )));
        }
        Ok(model)
    }

    fn new(scene: Scene, summary: String, file: Option<SceneFile>) -> Self {
        let [low, high] = scene.bounds().unwrap_or([[-1.0; 3], [1.0; 3]]).map(DVec3::from);
        let radius = Some((low.distance(high) / 2.0) as f32).filter(|&it| it > 0.0);
        Self {
            scene,
            summary,
            file,
            reference: OnceCell::new(),
            centre: low.midpoint(high).as_vec3(),
            radius: radius.unwrap_or(1.0),
        }
    }

    /// What `verify` judges hits by. Every measurement shares it.
    pub fn reference(&self) -> &Reference {
        self.reference.get_or_init(|| Reference::new(&self.scene))
    }

    pub fn view(&self, orbit: &Orbit) -> Result<View> {
        let upright =
            Quat::from_rotation_arc(Vec3::Y, if orbit.is_z_up { Vec3::Z } else { Vec3::Y });
        let turn = upright * Quat::from_rotation_y(orbit.yaw) * Quat::from_rotation_x(-orbit.pitch);
        let (towards_eye, distance) = (turn * Vec3::Z, orbit.distance * self.radius);
        let view =
            view::look_to_mat4(self.centre + distance * towards_eye, -towards_eye, turn * Vec3::Y);
        let (width, height) = (WIDTH as f32, HEIGHT as f32);
        let (near, far) = (distance / 100.0, distance + 100.0 * self.radius);
        let projection = proj::directx::perspective(FIELD_OF_VIEW, width / height, near, far);
        let [view_columns, columns] = [view, projection].map(|matrix| matrix.to_cols_array());
        let camera =
            Camera::matrices(view_columns, columns, Depth::Standard, [0.0, 0.0, width, height]);
        Ok(View { camera: camera.build()?, towards_eye, clip_from_world: projection * view })
    }

    /// `None` for a miss.
    pub fn describe(&self, ray: &Ray, hit: &Hit) -> Option<String> {
        let shape = hit.shape()?;
        let name = self
            .file
            .as_ref()
            .and_then(|it| it.name(shape))
            .map_or(shape.to_string(), String::from);
        let origin = self.file.as_ref().map_or([0.0; 3], |it| it.origin().position());
        let point = DVec3::from(origin) + Vec3::from(self.scene.point_at(ray, hit)?).as_dvec3();
        let triangle = self.corners(hit).map(|_| format!(", triangle {}", hit.primitive()));
        Some(format!("{name}{}, at {point:.3}", triangle.unwrap_or_default()))
    }

    /// Those of the triangle that was hit, in the world.
    pub fn corners(&self, hit: &Hit) -> Option<[Vec3; 3]> {
        let Geometry::Mesh(mesh, place) = self.scene.get(hit.shape()?)?.geometry() else {
            return None;
        };
        let place = Mat4::from_cols_array(&place.matrix());
        let corner = |index: u32| place.transform_point3(mesh.vertices()[index as usize].into());
        Some(mesh.triangles().get(hit.primitive() as usize)?.map(corner))
    }
}

impl View {
    pub fn project(&self, point: Vec3) -> [f32; 2] {
        let clip = self.clip_from_world.project_point3(point);
        (Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * Vec2::new(WIDTH as f32, HEIGHT as f32))
            .into()
    }
}
