//! The time that a mesh takes to build, from its bare vertices and triangles.

use planecast::Mesh;
use planecast::bench::closed_mesh;

use crate::embree::{Build, Embree, QUALITIES};
use crate::error::Result;
use crate::input::Workload;
use crate::model::Model;
use crate::peer::Peer;
use crate::report::Row;
use crate::timing::{self, Entrant};
use crate::trial::{Found, Trial};

const TRIANGLES: usize = 2_000_000;

struct Building<F>(F);

impl<F: Fn() + Sync> Trial for Building<F> {
    fn run(&mut self) {
        self.0();
    }

    fn read(&self, _: usize, _: &mut Vec<Found>) {}
}

/// A row for each of a peer's qualities, since either may be the one that casts fastest.
pub fn rows(model: Option<&Model>, peers: &[Peer], embree: &Embree) -> Result<Vec<Row>> {
    let (vertices, triangles) =
        &model.map_or_else(|| Ok(closed_mesh(TRIANGLES)), Model::triangles)?;
    let build = || Mesh::new(vertices.iter().copied(), triangles.iter().copied());
    let kept = build()?.device_bytes() + size_of_val(&vertices[..]) + size_of_val(&triangles[..]);
    println!(
        "planecast keeps {:.1} bytes for each of {} triangles, its copy of the input included.",
        kept as f64 / triangles.len() as f64,
        triangles.len()
    );

    let mut teams = vec![vec![Entrant::new("", Building(|| drop(build())))]];
    let settings: Vec<_> = peers.iter().flat_map(|&peer| QUALITIES.map(|it| (peer, it))).collect();
    for &(peer, (name, quality)) in &settings {
        let build = Build { quality, is_robust: peer == Peer::EmbreeRobust, has_filter: false };
        embree.scene(vertices, triangles, build)?;
        let trial = Building(move || drop(embree.scene(vertices, triangles, build)));
        teams.push(vec![Entrant::new(format!("{name} quality"), trial)]);
    }
    let timed = timing::race(teams);
    let row = |(&(peer, _), other): (&(Peer, _), &Entrant<'_>)| Row {
        workload: Workload::MeshBuild,
        rays: triangles.len(),
        peer,
        setting: other.setting.clone(),
        own_seconds: timed[0].median_seconds(),
        peer_seconds: other.median_seconds(),
        tally: None,
    };
    Ok(settings.iter().zip(&timed[1..]).map(row).collect())
}
