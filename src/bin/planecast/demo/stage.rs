//! The demo's scene: its shapes, and how each looks.

use indicatif::HumanCount;
use planecast::{Query, Rect, Result, Scene, Shape, ShapeId, Sort, Transform};

use super::meshes::Model;
use crate::colour::Colour;

const SOLID_LAYER: u32 = 1;
const SHEET_LAYER: u32 = 2;
pub const LAMP_LAYER: u32 = 4;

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

#[derive(Default)]
pub struct Stage {
    pub scene: Scene,
    /// By shape id.
    looks: Vec<Look>,
}

impl Stage {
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

    pub fn add(&mut self, shape: Shape, look: Look) -> Result<ShapeId> {
        let id = self.scene.add(shape)?;
        self.looks.push(look);
        Ok(id)
    }
}
