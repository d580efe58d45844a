//! The Markdown tables.

use planecast::bench::Bench;

use crate::check::Tally;
use crate::embree::Embree;
use crate::input::Workload;
use crate::model::Model;
use crate::peer::Peer;

pub struct Row {
    pub workload: Workload,
    pub rays: usize,
    pub peer: Peer,
    pub setting: String,
    pub own_seconds: f64,
    pub peer_seconds: f64,
    /// The floor and a build have no answers to compare.
    pub tally: Option<Tally>,
}

pub fn print_setup() {
    let bench = Bench::new();
    let processor = processor().unwrap_or_else(|| std::env::consts::ARCH.into());
    println!("{processor}, {}, threads: {}.", bench.simd(), bench.threads());
    println!("Built by {} with `{}`.", env!("RUSTC_VERSION"), env!("BUILD_FLAGS"));
}

pub fn print(rows: &[Row], model: Option<&Model>, embree: Option<&Embree>) {
    print_setup();
    if let Some(model) = model {
        println!("The mesh is {}.", model.name());
    }
    println!(
        "Speeds are millions of rays, or of triangles built, a second. \
         The ratio is planecast's speed over the peer's."
    );

    println!(
        "\n| Workload | Peer | Its fastest setting | Peer's speed | planecast's | Ratio | Target |"
    );
    println!("|---|---|---|--:|--:|--:|---|");
    for row in rows {
        let speed = |seconds: f64| row.rays as f64 / seconds / 1e6;
        let (theirs, ours) = (speed(row.peer_seconds), speed(row.own_seconds));
        let ratio = ours / theirs;
        let target = match row.peer.target(row.workload) {
            Some(least) if ratio >= least => format!("{least:.2}: met"),
            Some(least) => format!("{least:.2}: **missed**"),
            None => "none".into(),
        };
        let (label, setting) = (label(row, embree), &row.setting);
        println!("| {label} | {setting} | {theirs:.2} | {ours:.2} | {ratio:.3} | {target} |");
    }

    println!(
        "\n| Workload | Peer | Rays | Agree | Differ | Borderline | Peer's rule | Unexplained |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for row in rows {
        if let Some(Tally { agreed, borderline, by_rule, unexplained }) = row.tally {
            let counts = [row.rays, agreed, row.rays - agreed, borderline, by_rule, unexplained];
            println!("| {} | {} |", label(row, embree), counts.map(|n| n.to_string()).join(" | "));
        }
    }
}

/// The first two cells of a row.
fn label(row: &Row, embree: Option<&Embree>) -> String {
    let embree = embree.map(Embree::version).unwrap_or_default();
    let peer = match row.peer {
        Peer::Floor => "memory floor".into(),
        Peer::Bevy => format!("Bevy {}", locked_version("bevy_shape")),
        Peer::Parry => format!("parry3d {}", locked_version("parry3d")),
        Peer::Obvhs => format!("obvhs {}", locked_version("obvhs")),
        Peer::Embree => format!("Embree {embree}"),
        Peer::EmbreeRobust => format!("Embree {embree}, robust"),
    };
    format!("`{}` | {peer}", row.workload.name())
}

fn locked_version(package: &str) -> &'static str {
    let name = format!("name = \"{package}\"");
    let mut lines = include_str!("../Cargo.lock").lines().skip_while(|line| *line != name);
    lines.nth(1).and_then(|line| line.split('"').nth(1)).expect("each peer is in Cargo.lock")
}

fn processor() -> Option<String> {
    let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}
