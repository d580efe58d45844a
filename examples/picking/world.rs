//! What there is to pick, and what a click and a drag do to it.

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use planecast::{Geometry, Hit, Mesh, Plane, Ray, Rect, Result, Scene, Shape, ShapeId, Transform};

use crate::renderer::Vertex;

const PAINTS: [Vec3; 4] =
    [vec3(0.9, 0.25, 0.03), vec3(0.02, 0.5, 0.42), vec3(0.08, 0.25, 0.85), vec3(0.8, 0.1, 0.25)];
const BARE: Vec3 = vec3(0.72, 0.74, 0.78);

#[derive(Default)]
pub struct World {
    pub scene: Scene,
    /// By shape id.
    colours: Vec<Vec3>,
    swatches: Vec<ShapeId>,
    paint: Option<Vec3>,
    /// The block being dragged, and the point by which it is held.
    held: Option<(ShapeId, Vec3)>,
}

impl World {
    pub fn new() -> Result<Self> {
        let mut world = Self::default();
        world.add(Plane::from_normal_and_point(Vec3::Y, Vec3::ZERO), vec3(0.085, 0.1, 0.15))?;

        let (cube, column) = (prism(4)?, prism(6)?);
        for (mesh, x, z, radius, height, colour) in [
            (&cube, -2.3, 2.2, 0.95, 1.3, BARE),
            (&column, 0.3, -1.6, 0.9, 2.1, PAINTS[1]),
            (&cube, 2.7, -2.6, 1.2, 1.0, PAINTS[2]),
            (&column, 4.3, -0.6, 0.7, 1.3, BARE),
        ] {
            let place = Transform::at([x, 0.0, z]).with_rotation(Quat::from_rotation_y(0.3));
            world.add(mesh.placed(place.with_scale([radius, height, radius])), colour)?;
        }

        // The panel's parts share one plane, so their draw order decides which is hit.
        let tilt = Quat::from_rotation_y(0.2) * Quat::from_rotation_x(-0.45);
        let panel = Transform::at([-3.4, 1.7, -0.8]).with_rotation(tilt);
        let part = |size: Vec2, centre: Vec2, order| {
            let rect = Rect::new(size).with_pivot(0.5 - centre / size).with_transform(panel);
            Shape::from(rect).with_order(order)
        };
        world.add(part(vec2(3.3, 1.6), Vec2::ZERO, 1), vec3(0.9, 0.92, 0.95))?;
        world.add(part(vec2(2.88, 0.2), vec2(0.0, 0.52), 2), vec3(0.1, 0.12, 0.18))?;
        for (column, paint) in (0..).zip(PAINTS) {
            let centre = vec2(0.76 * column as f32 - 1.14, -0.18);
            let swatch = world.add(part(vec2(0.6, 0.8), centre, 2), paint)?;
            world.swatches.push(swatch);
        }
        Ok(world)
    }

    fn add(&mut self, shape: impl Into<Shape>, colour: Vec3) -> Result<ShapeId> {
        let id = self.scene.add(shape)?;
        self.colours.push(colour);
        Ok(id)
    }

    /// A swatch gives the cursor its paint. A block takes that paint, and is picked up.
    pub fn click(&mut self, ray: &Ray, hit: &Hit) {
        let Some(id) = hit.shape() else { return };
        let colour = &mut self.colours[id.index() as usize];
        if self.swatches.contains(&id) {
            println!("chose the paint of {id}");
            self.paint = Some(*colour);
        } else if let Some(Geometry::Mesh(..)) = self.scene.get(id).map(Shape::geometry) {
            println!("grabbed {id} by triangle {}, {:.2} away", hit.primitive(), hit.t());
            *colour = self.paint.unwrap_or(*colour);
            self.held = Some((id, ray.point_at(hit.t()).into()));
        }
    }

    /// Slides the held block along the ground, so that the same point of it stays under the cursor.
    pub fn drag(&mut self, ray: &Ray) -> Result<()> {
        let Some((id, grip)) = self.held else { return Ok(()) };
        let Some(t) = Plane::from_normal_and_point(Vec3::Y, grip).raycast(ray) else {
            return Ok(());
        };
        let place = self.scene.get(id).and_then(Shape::transform).unwrap_or_default();
        let (from, target) = (Vec3::from(place.position()), Vec3::from(ray.point_at(t)));
        self.scene.set_transform(id, place.with_position(from + (target - grip).with_y(0.0)))?;
        self.held = Some((id, target));

        // It leaves a trail, which is on no layer and so is never picked.
        let flat = Transform::at(from).with_rotation(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
        let mark = Shape::from(Rect::new([0.12; 2]).with_transform(flat)).with_layers(0);
        self.add(mark.with_order(3), self.colours[id.index() as usize]).map(drop)
    }

    pub fn release(&mut self) {
        self.held = None;
    }

    /// Every shape as triangles in the world.
    pub fn vertices(&self) -> Vec<Vertex> {
        let mut vertices = Vec::new();
        for ((id, shape), &colour) in self.scene.iter().zip(&self.colours) {
            let place = shape.transform().unwrap_or_default();
            let to_world = Affine3A::from_scale_rotation_translation(
                place.scale().into(),
                Quat::from_array(place.rotation()),
                place.position().into(),
            );
            vertices.extend(corners(shape).into_iter().map(|corner| Vertex {
                position: to_world.transform_point3(corner),
                colour,
                shape: id.index(),
            }));
        }
        vertices
    }
}

fn corners(shape: &Shape) -> Vec<Vec3> {
    let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::ZERO, Vec2::ONE, Vec2::Y];
    match shape.geometry() {
        Geometry::Mesh(mesh, _) => {
            let indices = mesh.triangles().as_flattened();
            indices.iter().map(|&index| mesh.vertices()[index as usize].into()).collect()
        }
        Geometry::Rect(rect) => {
            let (size, pivot) = (Vec2::from(rect.size()), Vec2::from(rect.pivot()));
            // Lifted a little by its order, for the depth buffer's sake.
            square.map(|p| ((p - pivot) * size).extend(0.004 * shape.order() as f32)).into()
        }
        _ => square.map(|p| vec3(p.y - 0.5, 0.0, p.x - 0.5) * 200.0).into(),
    }
}

/// A prism of radius 1 and height 1 that stands on the origin.
fn prism(sides: u32) -> Result<Mesh> {
    let vertices = (0..2 * sides).map(|i| {
        let angle = (i / 2) as f32 / sides as f32 * std::f32::consts::TAU;
        [angle.sin(), (i % 2) as f32, angle.cos()]
    });
    let triangles = (0..sides).flat_map(|side| {
        let (a, b) = (2 * side, 2 * ((side + 1) % sides));
        [[a, b, b + 1], [a, b + 1, a + 1], [1, a + 1, b + 1], [0, b, a]]
    });
    Mesh::new(vertices, triangles)
}
