//! What stands where on the demo's stage, and where the camera is.

use planecast::vector::{magnitude, normalize};
use planecast::{Backend, Camera, Caster, Plane, Ray, Result, Transform};

use super::meshes::{self, Model};
use super::panel;
use super::space::{Vector, between, euler, facing};
use super::stage::{
    BLUE, CORAL, GOLD, LAMP_LAYER, Look, SHEETS, SOLIDS, Sheet, Stage, TEAL, VIOLET, WHITE,
};
use crate::colour::Colour;

pub fn camera([width, height]: [u32; 2]) -> Result<Camera> {
    Camera::unity([0.0, 0.0, width as f32, height as f32])
        .position([0.0, 4.3, -12.5])
        .rotation(euler(14.0, 0.0, 0.0))
        .fov_degrees(22.5)
        .build()
}

pub fn stage() -> Result<Stage> {
    let mut stage = Stage::default();
    stage.add(Plane::from_raw([0.0, 1.0, 0.0], 0.0).into(), Look::Ground)?;
    let sphere = meshes::ball(4, 2.0)?;
    add_solids(&mut stage, &sphere)?;
    panel::add(&mut stage, Transform::at([-3.4, 1.5, 0.1]).with_rotation(euler(0.0, -22.0, 0.0)))?;
    add_beam(&mut stage, &sphere, [-1.5, 1.85, -1.9], [1.75, 1.2, 0.5])?;
    Ok(stage)
}

/// Each mesh is built once and has several instances: turned, stretched and mirrored.
fn add_solids(stage: &mut Stage, sphere: &Model) -> Result<()> {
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
        stage.add(model.mesh.placed(transform), look)?;
    }
    Ok(())
}

/// Draws one ray through three panes of glass, with a bead wherever a cast says that it hits.
fn add_beam(stage: &mut Stage, sphere: &Model, from: Vector, towards: Vector) -> Result<()> {
    let ray = Ray::new(from, between(from, towards));
    for (t, colour) in [(2.25, GOLD), (1.6, TEAL), (0.95, VIOLET)] {
        let colour = Colour::hex(colour);
        let pane = Sheet { size: [1.5; 2], corner: 0.12, colour, opacity: 0.75, is_glass: true };
        let at = Transform::at(ray.point_at(t)).with_rotation(euler(0.0, 52.0, 0.0));
        stage.add_sheet(pane, at, None)?;
    }

    let caster = Caster::builder().backend(Backend::Cpu).build()?;
    let end = ray.point_at(caster.nearest(&stage.scene, &SOLIDS, &[ray])?[0].t());
    let panes = caster.all(&stage.scene, &SHEETS, &[ray])?;
    let beads = panes[0].iter().map(|hit| ray.point_at(hit.t())).chain([from, end]);
    let light = Colour::WHITE * 3.0;
    for point in beads {
        let bead = sphere.mesh.placed(Transform::at(point).with_scale([0.055; 3]));
        stage.add(bead.with_layers(LAMP_LAYER), Look::Lamp(light))?;
    }
    let (span, rod) = (between(from, end), meshes::ball(2, 20.0)?);
    let half = magnitude(span) / 2.0;
    let along = Transform::at(ray.point_at(half))
        .with_rotation(facing(normalize(span)))
        .with_scale([0.011, 0.011, half]);
    stage.add(rod.mesh.placed(along).with_layers(LAMP_LAYER), Look::Lamp(light)).map(drop)
}
