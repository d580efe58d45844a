//! The demo's scene: what stands where, and how it looks.

use indicatif::HumanCount;
use planecast::vector::{magnitude, normalize};
use planecast::{
    Backend, Camera, Caster, Plane, Query, Ray, Rect, Result, Scene, Shape, ShapeId, Sort,
    Transform,
};

use super::meshes::{self, Model};
use super::panel;
use super::space::{Vector, between, euler, facing};
use crate::colour::Colour;

const SOLID_LAYER: u32 = 1;
const SHEET_LAYER: u32 = 2;
const LAMP_LAYER: u32 = 4;

/// The ground and the meshes, which are opaque.
pub const SOLIDS: Query = Query::new().with_mask(SOLID_LAYER | LAMP_LAYER);
/// The solids that cast shadows.
pub const BLOCKERS: Query = Query::new().with_mask(SOLID_LAYER);
/// The rectangles, which show through each other, topmost first.
pub const SHEETS: Query = Query::new().with_mask(SHEET_LAYER).with_sort(Sort::Draw);

pub const CORAL: u32 = 0xff5a47;
pub const GOLD: u32 = 0xffb92e;
pub const TEAL: u32 = 0x16c2b0;
pub const BLUE: u32 = 0x3b82f6;
pub const VIOLET: u32 = 0x9466ff;
pub const WHITE: u32 = 0xf6f7fb;

pub enum Look {
    Ground,
    /// Shaded smoothly if it has its `model`, and otherwise facet by facet.
    Solid {
        colour: Colour,
        metal: bool,
        model: Option<Model>,
        transform: Transform,
    },
    Lamp(Colour),
    Sheet(Sheet),
}

/// A translucent rectangle with round corners.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub size: [f32; 2],
    pub corner: f32,
    pub colour: Colour,
    pub opacity: f32,
    /// Whether it is glass, which tints what lies behind it and has a bright rim.
    pub is_glass: bool,
}

pub struct Stage {
    pub scene: Scene,
    /// By shape id.
    looks: Vec<Look>,
}

pub fn camera([width, height]: [u32; 2]) -> Result<Camera> {
    Camera::unity([0.0, 0.0, width as f32, height as f32])
        .position([0.0, 4.3, -12.5])
        .rotation(euler(14.0, 0.0, 0.0))
        .fov_degrees(22.5)
        .build()
}

impl Stage {
    pub fn new() -> Result<Self> {
        let mut stage = Self { scene: Scene::new(), looks: Vec::new() };
        stage.add(Plane::from_raw([0.0, 1.0, 0.0], 0.0).into(), Look::Ground)?;
        let sphere = meshes::ball(4, 2.0)?;
        stage.add_solids(&sphere)?;
        panel::add(
            &mut stage,
            Transform::at([-3.4, 1.5, 0.1]).with_rotation(euler(0.0, -22.0, 0.0)),
        )?;
        stage.add_beam(&sphere, [-1.5, 1.85, -1.9], [1.75, 1.2, 0.5])?;
        Ok(stage)
    }

    pub fn look(&self, shape: ShapeId) -> &Look {
        &self.looks[shape.index() as usize]
    }

    /// What stands on the ground, in words.
    pub fn inventory(&self) -> String {
        let rects = self.looks.iter().filter(|look| matches!(look, Look::Sheet(_))).count();
        let [meshes, rects] = [self.looks.len() - rects - 1, rects].map(|it| HumanCount(it as u64));
        format!("{meshes} meshes and {rects} rectangles")
    }

    /// Adds a rectangle on top of all earlier ones.
    pub fn add_sheet(
        &mut self,
        sheet: Sheet,
        at: Transform,
        clip: Option<ShapeId>,
    ) -> Result<ShapeId> {
        let shape = Shape::from(Rect::new(sheet.size).with_transform(at))
            .with_layers(SHEET_LAYER)
            .with_order(self.looks.len() as i32)
            .with_clip(clip);
        self.add(shape, Look::Sheet(sheet))
    }

    fn add(&mut self, shape: Shape, look: Look) -> Result<ShapeId> {
        let id = self.scene.add(shape)?;
        self.looks.push(look);
        Ok(id)
    }

    /// Each mesh is built once and placed several times: turned, stretched and mirrored.
    fn add_solids(&mut self, sphere: &Model) -> Result<()> {
        let knot = &meshes::torus_knot(2.0, 3.0, 0.3)?;
        let (block, gem) = (&meshes::ball(5, 9.0)?, &meshes::ball(2, 2.0)?);
        let solids = [
            (knot, CORAL, [2.45, 1.38, 0.7], [8.0, 18.0, 90.0], [0.8; 3]),
            (knot, TEAL, [4.75, 0.95, 2.6], [0.0, -20.0, 90.0], [0.45, -0.45, 0.45]),
            (block, WHITE, [2.45, 0.0, 0.7], [0.0, 32.0, 0.0], [1.15, 0.2, 1.15]),
            (block, WHITE, [4.75, 0.0, 2.6], [0.0, 32.0, 0.0], [0.7, 0.28, 0.7]),
            (block, BLUE, [-1.9, 0.27, -1.75], [0.0, 30.0, 0.0], [0.27; 3]),
            (sphere, GOLD, [4.0, 0.46, -1.2], [0.0; 3], [0.46; 3]),
            (sphere, WHITE, [-1.15, 0.14, -2.2], [0.0; 3], [0.14; 3]),
            (gem, VIOLET, [1.45, 0.33, -1.9], [20.0, 20.0, 0.0], [0.34; 3]),
        ];
        for (model, colour, position, [x, y, z], scale) in solids {
            let transform = Transform::at(position).with_rotation(euler(x, y, z)).with_scale(scale);
            let look = Look::Solid {
                colour: Colour::hex(colour),
                metal: colour == GOLD,
                model: (colour != VIOLET).then(|| model.clone()),
                transform,
            };
            self.add(model.mesh.placed(transform), look)?;
        }
        Ok(())
    }

    /// Draws one ray through three panes of glass, with a bead wherever a cast says that it hits.
    fn add_beam(&mut self, sphere: &Model, from: Vector, towards: Vector) -> Result<()> {
        let ray = Ray::new(from, between(from, towards));
        for (t, colour) in [(2.25, GOLD), (1.6, TEAL), (0.95, VIOLET)] {
            let colour = Colour::hex(colour);
            let pane =
                Sheet { size: [1.5; 2], corner: 0.12, colour, opacity: 0.75, is_glass: true };
            let at = Transform::at(ray.point_at(t)).with_rotation(euler(0.0, 52.0, 0.0));
            self.add_sheet(pane, at, None)?;
        }

        let caster = Caster::builder().backend(Backend::Cpu).build()?;
        let end = ray.point_at(caster.nearest(&self.scene, &SOLIDS, &[ray])?[0].t());
        let panes = caster.all(&self.scene, &SHEETS, &[ray])?;
        let beads = panes[0].iter().map(|hit| ray.point_at(hit.t())).chain([from, end]);
        let light = Colour::WHITE * 3.0;
        for point in beads {
            let bead = sphere.mesh.placed(Transform::at(point).with_scale([0.055; 3]));
            self.add(bead.with_layers(LAMP_LAYER), Look::Lamp(light))?;
        }
        let (span, rod) = (between(from, end), meshes::ball(2, 20.0)?);
        let half = magnitude(span) / 2.0;
        let along = Transform::at(ray.point_at(half))
            .with_rotation(facing(normalize(span)))
            .with_scale([0.011, 0.011, half]);
        self.add(rod.mesh.placed(along).with_layers(LAMP_LAYER), Look::Lamp(light)).map(drop)
    }
}
