//! The picture of `--pixels`, and how surfaces look in it.

use std::path::Path;
use std::sync::LazyLock;

use planecast::named::{Answers, Cell, Points, Scalar};
use planecast::vector::{dot, magnitude, normalize};
use planecast::{Origin, Plane, Ray, Rays, WorldCamera, WorldGeometry, WorldHits};

use crate::colour::Colour;
use crate::failure::Failure;
use crate::output::PngWriter;

/// A picture is held whole: 768 MiB at this size.
const MAX_PIXELS: usize = 1 << 28;

/// What is left of a pixel after each of all its hits.
const TRANSMITTANCE: f32 = 0.55;
const MISS: u32 = 0x14171f;
/// Shapes take these in turn, by id.
static PALETTE: LazyLock<[Colour; 8]> = LazyLock::new(|| {
    [0xd5dbe6, 0xff9d5c, 0x5cb8ff, 0x6fdc9b, 0xff7597, 0xffd966, 0xb79bff, 0x55dcd8]
        .map(Colour::hex)
});

pub struct Picture<'a> {
    writer: PngWriter,
    rays: Rays<'a>,
    /// The camera's eye, which the rays are measured from.
    origin: Origin,
    /// That of `--plane`.
    plane: Option<[f64; 4]>,
    resolution: [u32; 2],
    /// Two neighbouring rays in the middle, which show how large a pixel is at any distance.
    middle: [Ray; 2],
    pixels: Vec<[u8; 3]>,
    background: Colour,
    /// The pixel whose hits are arriving, their light so far, and the share not yet covered.
    layers: Option<(u64, Colour, f32)>,
}

impl<'a> Picture<'a> {
    pub fn new(
        path: &Path,
        camera: &'a WorldCamera,
        plane: Option<[f64; 4]>,
    ) -> Result<Self, Failure> {
        let (origin, camera) = camera.at_its_eye();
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
        Ok(Self {
            writer,
            rays,
            origin,
            plane,
            resolution,
            middle,
            pixels,
            background,
            layers: None,
        })
    }

    /// Draws the answers of the pixels from `first` on.
    pub fn draw(&mut self, first: u64, answers: &Answers<'_>) {
        if let Some(hits) = answers.hits() {
            return self.draw_hits(first, hits);
        }
        let fields = answers.fields();
        let field = fields.iter().find(|it| it.names == ["t"]).unwrap_or(&fields[1]);
        let column = answers.column(field, 0..answers.len(), first, Points::Single);
        for (ray, row) in (first..).zip(0..column.len()) {
            match column.cell(row, 0) {
                Some(Cell::Whole(1)) if column.scalar == Scalar::Flag => self.set(ray, [255; 3]),
                // Each hit lets less of the dark through, as in an X-ray.
                Some(Cell::Whole(count @ 1..)) => {
                    self.set(ray, [(255.0 * (1.0 - TRANSMITTANCE.powf(count as f32))) as u8; 3]);
                }
                Some(Cell::Single(t)) if t > 0.0 && t.is_finite() => {
                    // With no one surface to light, each doubling of the distance gets a band.
                    let band = || lit(1.0 - t.log2().rem_euclid(1.0));
                    let brightness =
                        self.plane.map_or_else(band, |it| self.chequered(it, &self.ray(ray), t));
                    self.paint(ray, PALETTE[0] * brightness, 0.0);
                }
                _ => {}
            }
        }
    }

    fn draw_hits(&mut self, first: u64, hits: &WorldHits<'_>) {
        let (arrivals, transmittance) =
            (hits.arrivals(), hits.lists().map_or(0.0, |_| TRANSMITTANCE));
        for (row, hit) in hits.hits().iter().enumerate() {
            let (Some(id), number) = (hit.shape(), first + arrivals.ray(row) as u64) else {
                continue;
            };
            let ray = self.ray(number);
            let brightness = match hits.world().get(id).map(|shape| &shape.geometry) {
                Some(&WorldGeometry::Plane(plane)) => self.chequered(plane, &ray, hit.t()),
                _ => lit(hits.normal(row).map_or(1.0, |normal| dot(normal, ray.direction()).abs())),
            };
            self.paint(
                number,
                PALETTE[id.index() as usize % PALETTE.len()] * brightness,
                transmittance,
            );
        }
    }

    /// Gives a ray's pixel its final sRGB value.
    fn set(&mut self, ray: u64, srgb: [u8; 3]) {
        self.pixels[ray as usize] = srgb;
    }

    /// Puts `colour` behind the earlier hits of the same ray. `transmittance` is the share of what
    /// lies further behind that shows through it.
    fn paint(&mut self, ray: u64, colour: Colour, transmittance: f32) {
        let earlier = self.layers.filter(|&(pixel, ..)| pixel == ray);
        let (_, light, open) = earlier.unwrap_or((ray, Colour::default(), 1.0));
        let (light, open) = (light + colour * (open * (1.0 - transmittance)), open * transmittance);
        self.layers = Some((ray, light, open));
        self.set(ray, (light + self.background * open).to_srgb());
    }

    /// Puts the file in place.
    pub fn save(self) -> Result<(), Failure> {
        self.writer.finish(self.resolution, &self.pixels)
    }

    fn ray(&self, number: u64) -> Ray {
        self.rays.get(number as usize).unwrap_or_default()
    }

    /// The brightness of a plane. It has no outline, so squares show how it lies.
    fn chequered(&self, [x, y, z, d]: [f64; 4], ray: &Ray, t: f32) -> f32 {
        let plane: Plane = self.origin.plane([x, y, z], d);
        let normal = normalize(plane.normal());
        let facing = dot(normal, ray.direction()).abs();
        let height = plane.distance_to_point(self.middle[0].origin()) / magnitude(plane.normal());
        let view = self.pixel_size(height.abs()) * self.resolution[1] as f32;
        let side = (view / 3.0).log2().round().exp2();

        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs()));
        let point = self.origin.world_point(ray.point_at(t));
        let cell = |axis: usize| (point[axis] / f64::from(side)).floor();
        let sign = if (cell(axes[0]) + cell(axes[1])) % 2.0 == 0.0 { 1.0 } else { -1.0 };
        // Squares fade before they shrink to a pixel, where they would only make moiré.
        let contrast = (1.0 - 2.0 * self.pixel_size(t) / (facing * side)).max(0.0);
        lit(facing) * (0.8 + 0.2 * sign * contrast)
    }

    fn pixel_size(&self, t: f32) -> f32 {
        let [a, b] = self.middle.map(|ray| ray.point_at(t));
        magnitude([a[0] - b[0], a[1] - b[1], a[2] - b[2]])
    }
}

/// The brightness under a lamp at the camera, which leaves nothing in view unlit.
fn lit(facing: f32) -> f32 {
    0.12 + 0.88 * facing
}
