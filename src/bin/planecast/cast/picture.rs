//! Shades the rows of `--pixels` into a picture.

use std::path::Path;
use std::sync::LazyLock;

use planecast::vector::{dot, magnitude, normalize};
use planecast::{Camera, Geometry, Hit, Plane, Ray, Rays, Scene, ShapeId};

use super::sink::Sink;
use crate::colour::Colour;
use crate::failure::Failure;
use crate::output::PngWriter;
use crate::output::rows::{AnyRow, PlaneRow, SceneHit, SceneRow};

/// A picture is held whole: 768 MiB at this size.
const MAX_PIXELS: usize = 1 << 28;
/// What is left of a pixel after each translucent hit.
const TRANSMITTANCE: f32 = 0.55;

const MISS: u32 = 0x14171f;
/// Shapes take these in turn, by id.
static PALETTE: LazyLock<[Colour; 8]> = LazyLock::new(|| {
    [0xd5dbe6, 0xff9d5c, 0x5cb8ff, 0x6fdc9b, 0xff7597, 0xffd966, 0xb79bff, 0x55dcd8]
        .map(Colour::hex)
});

/// What the pixels are cast at.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Plane(Plane),
    /// Each ray has its own plane, so there is no one surface to light.
    Planes,
    Solid(&'a Scene),
    /// Every hit shows through those before it.
    Translucent(&'a Scene),
}

pub struct Picture<'a> {
    writer: PngWriter,
    subject: Subject<'a>,
    rays: Rays<'a>,
    resolution: [u32; 2],
    /// Two neighbouring rays in the middle, which show how large a pixel is at any distance.
    middle: [Ray; 2],
    pixels: Vec<[u8; 3]>,
    background: Colour,
    /// The pixel whose hits are arriving, their light so far, and the share not yet covered.
    layers: Option<(u64, Colour, f32)>,
}

impl<'a> Picture<'a> {
    pub fn new(path: &Path, camera: &'a Camera, subject: Subject<'a>) -> Result<Self, Failure> {
        let rays = Rays::pixels(camera)?;
        let resolution @ [columns, rows] = camera.resolution().unwrap_or_default();
        if rays.len() > MAX_PIXELS {
            return Err(Failure::bad_input(format!(
                "a picture of {columns} × {rows} is over the limit of {MAX_PIXELS} pixels; shrink \
                 the camera's viewport, or write .npy"
            )));
        }
        let centre = rows as usize / 2 * columns as usize + columns as usize / 2;
        let middle = [centre.saturating_sub(1), centre].map(|it| rays.get(it).unwrap_or_default());
        let (writer, background) = (PngWriter::create(path)?, Colour::hex(MISS));
        let pixels = vec![background.to_srgb(); rays.len()];
        Ok(Self { writer, subject, rays, resolution, middle, pixels, background, layers: None })
    }

    /// Puts `colour` behind the earlier hits of the same ray.
    fn paint(&mut self, ray: u64, colour: Colour) {
        let passing = if let Subject::Translucent(_) = self.subject { TRANSMITTANCE } else { 0.0 };
        let earlier = self.layers.filter(|&(pixel, ..)| pixel == ray);
        let (_, light, open) = earlier.unwrap_or((ray, Colour::default(), 1.0));
        let (light, open) = (light + colour * (open * (1.0 - passing)), open * passing);
        self.layers = Some((ray, light, open));
        self.pixels[ray as usize] = (light + self.background * open).to_srgb();
    }

    fn ray(&self, number: u64) -> Ray {
        self.rays.get(number as usize).unwrap_or_default()
    }

    fn shade_shape(&self, scene: &Scene, ray: &Ray, hit: &SceneHit) -> Colour {
        let id = ShapeId::new(hit.shape);
        let brightness = match scene.get(id).map(|shape| shape.geometry()) {
            Some(Geometry::Plane(plane)) => self.chequered(plane, ray, hit.t),
            _ => {
                let normal = scene.normal(&Hit::new(id, hit.primitive, hit.t, hit.uv, hit.front));
                lit(normal.map_or(1.0, |normal| dot(normal, ray.direction()).abs()))
            }
        };
        PALETTE[hit.shape as usize % PALETTE.len()] * brightness
    }

    /// The brightness of a plane. It has no outline, so squares show how it lies.
    fn chequered(&self, plane: &Plane, ray: &Ray, t: f32) -> f32 {
        let normal = normalize(plane.normal());
        let facing = dot(normal, ray.direction()).abs();
        let height = plane.distance_to_point(self.middle[0].origin()) / magnitude(plane.normal());
        let view = self.pixel_size(height.abs()) * self.resolution[1] as f32;
        let side = (view / 3.0).log2().round().exp2();

        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs()));
        let cell = |axis: usize| (ray.point_at(t)[axis] / side).floor();
        let sign = if (cell(axes[0]) + cell(axes[1])) % 2.0 == 0.0 { 1.0 } else { -1.0 };
        // Squares fade before they shrink to a pixel, where they would only make moiré.
        let contrast = (1.0 - 2.0 * self.pixel_size(t) / (facing * side)).max(0.0);
        lit(facing) * (0.8 + 0.2 * sign * contrast)
    }

    fn pixel_size(&self, t: f32) -> f32 {
        let [a, b] = self.middle.map(|ray| ray.point_at(t));
        magnitude([a[0] - b[0], a[1] - b[1], a[2] - b[2]])
    }

    fn save(self) -> Result<(), Failure> {
        self.writer.finish(self.resolution, &self.pixels)
    }
}

/// The brightness under a lamp at the camera, which leaves nothing in view unlit.
fn lit(facing: f32) -> f32 {
    0.12 + 0.88 * facing
}

impl Sink<PlaneRow> for Picture<'_> {
    fn write(&mut self, rows: &[PlaneRow]) -> Result<(), Failure> {
        for row in rows.iter().filter(|row| row.point.is_some()) {
            let brightness = match self.subject {
                Subject::Plane(plane) => self.chequered(&plane, &self.ray(row.ray), row.t),
                // Contours: one band for each doubling of the distance.
                _ => lit(1.0 - row.t.min(f32::MAX).log2().rem_euclid(1.0)),
            };
            self.paint(row.ray, PALETTE[0] * brightness);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        self.save()
    }
}

impl Sink<SceneRow> for Picture<'_> {
    fn write(&mut self, rows: &[SceneRow]) -> Result<(), Failure> {
        for row in rows {
            if let (Some(hit), Subject::Solid(scene) | Subject::Translucent(scene)) =
                (&row.hit, self.subject)
            {
                self.paint(row.ray, self.shade_shape(scene, &self.ray(row.ray), hit));
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        self.save()
    }
}

impl Sink<AnyRow> for Picture<'_> {
    fn write(&mut self, rows: &[AnyRow]) -> Result<(), Failure> {
        rows.iter().filter(|row| row.hit).for_each(|row| self.pixels[row.ray as usize] = [255; 3]);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        self.save()
    }
}
