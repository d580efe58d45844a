//! A window of stacked rectangles in one plane, with a scrolled list that is clipped.

use planecast::vector::rotate;
use planecast::{Result, ShapeId, Transform};

use super::space::step;
use super::stage::{BLUE, CORAL, GOLD, Sheet, Stage, TEAL, VIOLET, WHITE};
use crate::colour::Colour;

/// Width and height. Places in the window are measured right and down from its top left corner.
const SIZE: [f32; 2] = [2.9, 2.7];

const TITLE: [&str; 9] = [
    "     #                                #  ",
    "     #                                #  ",
    "###  #  ###  ###   ##   ### ###   ### ###",
    "#  # #     # #  # #  # #       # #    #  ",
    "#  # #   ### #  # #### #     ###  ##  #  ",
    "#  # #  #  # #  # #    #    #  #    # #  ",
    "###   #  ### #  #  ###  ###  ### ###   ##",
    "#                                        ",
    "#                                        ",
];

pub fn add(stage: &mut Stage, transform: Transform) -> Result<()> {
    let mut window = Window { stage, transform, clip: None };
    window.fill([-0.02, -0.02, SIZE[0] + 0.04, SIZE[1] + 0.04], 0.15, 0x9fb0ff, 0.45)?;
    window.fill([0.0, 0.0, SIZE[0], SIZE[1]], 0.13, 0x0c1026, 0.93)?;
    window.title([0.2, 0.17], 0.046)?;
    window.fill([2.3, 0.27, 0.42, 0.22], 0.11, TEAL, 1.0)?;
    window.fill([2.525, 0.295, 0.17, 0.17], 0.085, WHITE, 1.0)?;
    window.fill([2.68, 0.72, 0.04, 1.8], 0.02, WHITE, 0.05)?;
    window.fill([2.68, 0.95, 0.04, 0.85], 0.02, WHITE, 0.55)?;

    window.clip = Some(window.fill([0.18, 0.72, 2.42, 1.8], 0.0, 0x000000, 0.0)?);
    let rows = [(BLUE, 0.5), (CORAL, 0.86), (GOLD, 0.42), (TEAL, 0.68), (VIOLET, 0.3)];
    for (index, (colour, share)) in rows.into_iter().enumerate() {
        window.row(0.5 + 0.47 * index as f32, colour, share)?;
    }
    Ok(())
}

struct Window<'a> {
    stage: &'a mut Stage,
    transform: Transform,
    clip: Option<ShapeId>,
}

impl Window<'_> {
    fn fill(&mut self, area: [f32; 4], corner: f32, colour: u32, opacity: f32) -> Result<ShapeId> {
        let [left, top, width, height] = area;
        let centre = [left + (width - SIZE[0]) / 2.0, (SIZE[1] - height) / 2.0 - top, 0.0];
        let offset = rotate(self.transform.rotation(), centre);
        let at = self.transform.with_position(step(self.transform.position(), offset, 1.0));
        let colour = Colour::hex(colour);
        let sheet = Sheet { size: [width, height], corner, colour, opacity, is_glass: false };
        self.stage.add_sheet(sheet, at, self.clip)
    }

    fn title(&mut self, [left, top]: [f32; 2], dot: f32) -> Result<()> {
        for (row, line) in TITLE.into_iter().enumerate() {
            for (column, _) in line.match_indices('#') {
                let (x, y) = (left + dot * column as f32, top + dot * row as f32);
                self.fill([x, y, dot, dot], 0.0, WHITE, 1.0)?;
            }
        }
        Ok(())
    }

    /// An icon, a label, and a bar that is filled to `share`.
    fn row(&mut self, top: f32, colour: u32, share: f32) -> Result<()> {
        self.fill([0.18, top, 2.42, 0.4], 0.07, 0x9fb0ff, 0.09)?;
        self.fill([0.25, top + 0.07, 0.26, 0.26], 0.06, colour, 1.0)?;
        self.fill([0.62, top + 0.1, 1.3 - 0.7 * share, 0.06], 0.03, WHITE, 0.7)?;
        self.fill([0.62, top + 0.24, 1.85, 0.06], 0.03, WHITE, 0.07)?;
        self.fill([0.62, top + 0.24, 1.85 * share, 0.06], 0.03, colour, 1.0).map(drop)
    }
}
